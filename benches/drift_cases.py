"""Finds the commits that mended a dead name in the docs, as cases for drift.py.

Usage: drift_cases.py CLONE...

It works in another way than wikic does: every diff of the main line is replayed, counting the names in the project's own
code. A name is dead when its count has fallen to zero, and a path when its files are deleted. Not every name that a doc
then drops meant the dead thing, so each case is printed with its line, to be labelled.
"""

from __future__ import annotations

import json
import posixpath
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from common import git

DOC = re.compile(r"\.(md|mdx|rst|adoc|rdoc)$|^docs?/.*\.txt$|(^|/)README$")
RECORD = re.compile(r"change|history|news|release|migrat|upgrad|blog|whats", re.IGNORECASE)
CODE = re.compile(r"\.(py|go|rs|[cm]?[jt]sx?|java|rb|php|cs|[ch]|[ch]pp|cc|kt|swift|sh)$")
NOT_OWN = re.compile(r"(^|[/._])(tests?|spec|examples?|fixtures?|vendor|bench\w*|demos?)[/._]|^docs?/", re.IGNORECASE)
BULK = ["*.lock", "*-lock.*", "*.svg", "*.ipynb", "*.min.js", "*.map", "*/dist/*"]
COMMENT = re.compile(r"\s*(#(?!\s*define)|//|/?\*)")
# A long flag, or an identifier of several words.
NAME = re.compile(r"(?<![\w-])(?:--[a-z][\w-]+|\w*(?:[a-z][A-Z]|[A-Za-z0-9]_[A-Za-z0-9])\w*)")
PATH = re.compile(r"(?<![\w./-])(?:\./)?([\w.-]+(?:/[\w.-]*\w)+|[\w-]+\.[a-z]{1,4}\b)")
TASK_DEFINITIONS = {"package.json": re.compile(r'\s*"([\w:-]+)": "'), "Makefile": re.compile(r"([\w-]+):")}
TASK_USE = re.compile(r"\b(?:make|npm run|pnpm run|yarn run|pnpm|yarn) ([\w:-]+)")
# A commit that takes more lines from a doc rewrites it, and is not about one name.
MAX_LINES = 60
MAX_COMMITS = 20
MAX_NAMES = 2


@dataclass
class Diff:
    path: str
    is_new: bool = False
    is_deleted: bool = False
    removed: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)


def unreadable_paths(clone: Path) -> set[str]:
    """Where a partial clone lacks a version, at which `git log -p` would stop."""
    objects = git(clone, "rev-list", "--objects", "--no-object-names", "--first-parent", "--missing=print", "@").split()
    missing = {line[1:] for line in objects if line.startswith("?")}
    if not missing:
        return set()
    changes = git(clone, "log", "--first-parent", "-m", "--raw", "--no-abbrev", "--no-renames", "--format=")
    return {line.split("\t")[1] for line in changes.split("\n") if missing.intersection(line.split()[2:4])}


def commits(clone: Path) -> Iterator[tuple[str, list[Diff]]]:
    """The main line, oldest first."""
    options = ["--reverse", "--first-parent", "-m", "-p", "-U0", "--no-renames", "--format=commit %H"]
    left_out = [f":(exclude){path}" for path in [*BULK, *unreadable_paths(clone)]]
    command = ["git", "-C", str(clone), "log", *options, "--", ".", *left_out]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, errors="replace") as log:
        assert log.stdout
        commit, in_hunk = "", False
        diffs: list[Diff] = []
        for line in log.stdout:
            if line.startswith("commit "):
                yield commit, diffs
                commit, diffs = line.split()[1], []
            elif line.startswith("diff --git "):
                diffs.append(Diff(line.rstrip().rpartition(" b/")[2]))
                in_hunk = False
            elif in_hunk and line[0] in "+-" and len(line) < 1000:
                (diffs[-1].added if line[0] == "+" else diffs[-1].removed).append(line[1:])
            elif diffs:
                in_hunk |= line.startswith("@@")
                diffs[-1].is_new |= line.startswith("new file")
                diffs[-1].is_deleted |= line.startswith("deleted file")
        yield commit, diffs
    if log.returncode:
        raise RuntimeError(f"git cannot read the history of {clone}")


def names_in_code(path: str, lines: list[str]) -> list[str]:
    if definition := TASK_DEFINITIONS.get(posixpath.basename(path)):
        return [f"task {match[1]}" for line in lines if (match := definition.match(line))]
    if CODE.search(path) and not NOT_OWN.search(path):
        return NAME.findall("".join(line for line in lines if not COMMENT.match(line)))
    return []


def names_in_doc(path: str, line: str) -> Iterator[tuple[str, list[str]]]:
    """Each name as it is written, with the keys under which it may be counted."""
    for name in NAME.findall(re.sub(r"\S*/\S*", " ", line)):
        yield name, [name]
    for name in PATH.findall(line):
        yield name, [name, posixpath.normpath(posixpath.join(posixpath.dirname(path), name))]
    for name in TASK_USE.findall(line):
        yield name, [f"task {name}"]


class Replay:
    """How often the files have each name and path that they ever had, as of the last diff that was applied."""

    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()

    def apply(self, diff: Diff) -> None:
        parts = diff.path.split("/")
        for end in range(1, len(parts) + 1):
            if end > 1 or "." in parts[0]:
                self.counts["/".join(parts[:end])] += diff.is_new - diff.is_deleted
        self.counts.update(names_in_code(diff.path, diff.added))
        self.counts.subtract(names_in_code(diff.path, diff.removed))

    def is_dead(self, keys: list[str]) -> bool:
        return any(key in self.counts for key in keys) and all(self.counts[key] <= 0 for key in keys)

    def mended(self, diff: Diff) -> Iterator[tuple[str, list[str], str]]:
        """The dead names that a diff takes out of a doc, each with its keys and its line."""
        if not DOC.search(diff.path) or RECORD.search(diff.path) or diff.is_deleted or len(diff.removed) > MAX_LINES:
            return
        kept = {name for line in diff.added for name, _ in names_in_doc(diff.path, line)}
        for line in diff.removed:
            for name, keys in names_in_doc(diff.path, line):
                if name not in kept and self.is_dead(keys):
                    yield name, keys, line.strip()


def mine(clone: Path) -> list[dict[str, str]]:
    """The latest mended names of a repository, each once."""
    replay = Replay()
    found: list[list[dict[str, str]]] = []
    seen: set[str] = set()
    for commit, diffs in commits(clone):
        mended = {name: (diff.path, keys, line) for diff in diffs for name, keys, line in replay.mended(diff)}
        for diff in diffs:
            replay.apply(diff)
        cases = [
            {"repo": clone.name, "commit": commit, "path": path, "name": name, "line": line}
            for name, (path, keys, line) in sorted(mended.items())
            # A name that the same commit brings back was not mended.
            if name not in seen and replay.is_dead(keys)
        ]
        seen.update(mended)
        if cases:
            found.append(cases[:MAX_NAMES])
    return [case for cases in found[-MAX_COMMITS:] for case in cases]


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        for case in mine(Path(argument)):
            print(json.dumps(case), flush=True)
