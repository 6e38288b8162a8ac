"""Measures the CPU time of saving and of reading one page with a citation for each line of a file."""

import argparse
import resource
import tempfile
from pathlib import Path

from common import wikic


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def seconds(root: Path, *arguments: str, stdin: str = "") -> float:
    before = children_seconds()
    answer = wikic(root, *arguments, stdin=stdin, environment={"WIKIC_CACHE_DIR": str(root.parent / "cache")})
    if "error" in answer:
        raise SystemExit(answer["error"])
    return children_seconds() - before


def measure(root: Path, count: int) -> str:
    code = "".join(f"limit_{number} = scale({number}, 'unit')\n" for number in range(count))
    (root / "limits.py").write_text(code)
    statements = "".join(f"Limit {number} is scaled.[^{number}]\n\n" for number in range(count))
    footnotes = "".join(f"[^{number}]: limits.py#L{number + 1}\n" for number in range(count))
    write = seconds(root, "ingest", "write", "concepts/limits", stdin=statements + footnotes)
    (root / "limits.py").write_text(f"import os\n{code}")
    read = seconds(root, "read-page", "concepts/limits")
    append = seconds(root, "ingest", "append", "concepts/limits", stdin="One more.[^1]\n\n[^1]: limits.py#L2")
    return f"{count} citations: write {write:.2f} s, read after a shift {read:.2f} s, append {append:.2f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", type=int, nargs="*", default=[200, 2000, 4000])
    for count in parser.parse_args().counts:
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch) / "project"
            root.mkdir()
            print(measure(root, count), flush=True)


if __name__ == "__main__":
    main()
