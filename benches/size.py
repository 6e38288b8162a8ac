"""Counts what wikic serves and saves, in `o200k_base` tokens. Usage: size.py SCRATCH ROOT ...

It needs tiktoken.
"""

from __future__ import annotations

import json
import shutil
import sys
from pathlib import Path

from common import CODE, WIKIC, Server, wikic
from tokenizer import counter


def saved(source: Path, root: Path) -> dict[Path, str]:
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(source, root, symlinks=True)
    wikic(root, "init")
    return pages(root)


def pages(root: Path) -> dict[Path, str]:
    return {it.relative_to(root): it.read_text() for it in root.glob("wiki/**/*.md")}


def main() -> None:
    scratch, tokens = Path(sys.argv[1]), counter()
    print("| Project | Root index | Wiki | Share of the code | Lint errors | Same bytes |\n" + "|---" * 6 + "|")
    for source in map(Path, sys.argv[2:]):
        root = scratch / "first" / source.name
        wiki, twin = saved(source, root), saved(source, scratch / "second" / source.name)
        wikic(root, "ingest", "sync")
        size = sum(tokens(text) for path, text in wiki.items() if path.name != "SCHEMA.md")
        files = (it for it in source.rglob("*") if it.suffix in CODE and it.is_file())
        code = sum(tokens(it.read_text(errors="replace")) for it in files)
        server = Server([WIKIC, "--root", ".", "serve"], root)
        index = tokens(server.call("read_index"))
        tools = json.dumps(server.request("tools/list", {})["tools"], separators=(",", ":"))
        offer = tokens(tools + server.hello["instructions"])
        server.close()
        errors = sum(it["severity"] == "error" for it in wikic(root, "lint")["findings"])
        is_same = wiki == twin == pages(root)
        print(f"| {source.name} | {index} | {size} | {size / max(code, 1):.1%} | {errors} | {is_same} |", flush=True)
    print(f"\nThe tool list, with the instructions: {offer} tokens.")


if __name__ == "__main__":
    main()
