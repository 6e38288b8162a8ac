"""Counts what wikic serves and saves, in `o200k_base` tokens. Usage: size.py SCRATCH ROOT ...

It needs tiktoken. The vocabulary comes from the crate that the tests use, so nothing is downloaded.
"""

from __future__ import annotations

import base64
import json
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import tiktoken
from common import CODE, WIKIC, Server, wikic

PIECES = (
    r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
    r"|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


def counter() -> Callable[[str], int]:
    metadata = subprocess.check_output(["cargo", "metadata", "--format-version", "1"], cwd=Path(__file__).parent)
    crate = next(it for it in json.loads(metadata)["packages"] if it["name"] == "tiktoken-rs")
    lines = (Path(crate["manifest_path"]).parent / "assets/o200k_base.tiktoken").read_text().splitlines()
    ranks = {base64.b64decode(token): int(rank) for token, rank in map(str.split, lines)}
    encoding = tiktoken.Encoding("o200k_base", pat_str=PIECES, mergeable_ranks=ranks, special_tokens={})
    return lambda text: len(encoding.encode_ordinary(text))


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
