"""The processor time of saving one citation of a class, by how many members it has.

Usage: large_type.py SCRATCH [MEMBERS ...]
"""

from __future__ import annotations

import os
import shutil
import sys
from pathlib import Path

from common import wikic

# Each file's start, a field and a method, and its end.
CLASSES = {
    "a.py": ("class A:\n", "    n{0} = base + {0}\n    def m{0}(self):\n        return self.n{0}\n", ""),
    "A.java": ("class A {\n", "  int n{0} = base + {0};\n  int m{0}() {{ return n{0}; }}\n", "}\n"),
}


def child_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def main() -> None:
    root = Path(sys.argv[1]) / "large-type"
    print("| File | Members | Seconds |\n|---|---|---|")
    for name, (start, pair, end) in CLASSES.items():
        for members in map(int, sys.argv[2:] or ["1500", "6000"]):
            shutil.rmtree(root, ignore_errors=True)
            root.mkdir(parents=True)
            (root / name).write_text(start + "".join(pair.format(at) for at in range(members // 2)) + end)
            wikic(root, "read-index")
            before = child_seconds()
            answer = wikic(root, "ingest", "write", "concepts/a", stdin=f"It is large.[^1]\n\n[^1]: {name}#A\n")
            assert "error" not in answer, answer
            print(f"| {name} | {members} | {child_seconds() - before:.2f} |", flush=True)


if __name__ == "__main__":
    main()
