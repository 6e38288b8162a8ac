"""Checks that a new wikic gives the citations that an old one saved the same statuses and places.

In a scratch copy of each repository the old binary saves pages that cite code and docs in every way. Both binaries
read them, before and after the cited files are edited. Exits with 1 if they disagree, or if too little was tried.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

CODE_SUFFIXES = {".c", ".cc", ".cs", ".go", ".h", ".java", ".js", ".kt", ".php", ".py", ".rb", ".rs", ".swift", ".ts"}
CODE_SUFFIXES |= {".astro", ".svelte", ".vue"}
DOC_SUFFIXES = {".md", ".rst"}
CODE_FILES, DOC_FILES = 56, 14
PAGES = 4
CITATIONS_PER_KIND = 3
MIN_CITATIONS = 200
KINDS = ["file", "lines", "quote", "symbol"]
OUTCOMES = ["fresh", "moved", "unchecked", "changed", "missing"]

# These only propose symbols: the old binary refuses the names that are not defined.
DEFINITIONS = [
    re.compile(r"\b(?:class|const|def|enum|fn|func|function|interface|struct|trait|type) (?:\([^)]*\) )?(\w+)"),
    re.compile(r"^(?:\w| +(?:public|private|static) )[\w *<>]*[ *](\w+)\(", re.MULTILINE),
    re.compile(r"^(?:#define |\t)?([A-Z]\w+) +[=\d]", re.MULTILINE),
]


@dataclass(frozen=True)
class Citation:
    target: str
    status: str
    path: str | None
    lines: list[int] | None

    @property
    def kind(self) -> str:
        if '"' in self.target:
            return "quote"
        if re.search(r"#L\d", self.target):
            return "lines"
        return "symbol" if "#" in self.target else "file"


@dataclass(frozen=True)
class Wikic:
    """One binary in one repository, with a cache of its own."""

    binary: Path
    root: Path
    home: Path

    def run(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        environment = {"PATH": os.environ["PATH"], "HOME": str(self.home), "WIKIC_CACHE_DIR": str(self.home / "cache")}
        command = [str(self.binary), "--json", *arguments]
        return subprocess.run(
            command,
            cwd=self.root,
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            check=False,
        )

    def call(self, *arguments: str) -> Any:
        result = self.run(*arguments)
        if result.returncode != 0:
            sys.exit(f"{self.binary} {' '.join(arguments)} failed: {result.stdout}{result.stderr}")
        return json.loads(result.stdout)

    def citations(self, pages: list[str]) -> list[Citation]:
        return [
            Citation(citation["target"], citation["status"], citation["path"], citation["lines"])
            for page in pages
            for citation in self.call("read-page", page, "--budget", "25000")["citations"]
        ]


def commit_all(root: Path) -> None:
    git = ["git", "-C", str(root), "-c", "user.name=wikic", "-c", "user.email=wikic@example.com", "-c", "gc.auto=0"]
    for arguments in (["init"], ["add", "--all"], ["commit", "--no-verify", "--no-gpg-sign", "--message", "Save"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)


def read(file: Path) -> str:
    return file.read_text(encoding="utf-8", errors="replace")


def choose_files(root: Path, suffixes: set[str], count: int, rng: random.Random) -> list[Path]:
    files = [
        file
        for file in sorted(root.rglob("*"))
        if file.suffix in suffixes
        and re.fullmatch(r"\w[\w./-]*", file.relative_to(root).as_posix())
        and file.is_file()
        and not file.is_symlink()
        and 500 < file.stat().st_size < 100_000
    ]
    return rng.sample(files, min(count, len(files)))


def propose_targets(root: Path, file: Path, rng: random.Random) -> list[str]:
    def some(choices: set[str]) -> list[str]:
        return rng.sample(sorted(choices), min(CITATIONS_PER_KIND, len(choices)))

    path, text = file.relative_to(root).as_posix(), read(file)
    lines = [line.strip() for line in text.split("\n")]
    counts = Counter(lines)
    quotable = {
        number: line
        for number, line in enumerate(lines, 1)
        if counts[line] == 1 and re.fullmatch(r'\w[^"\\`\[\]<>]{20,90}', line)
    }
    targets = [path]
    targets += some({f'{path} "{line}"' for line in quotable.values()})
    targets += some({f"{path}#L{number}-L{number + 2}" for number in quotable if number + 2 < len(lines)})
    if file.suffix in CODE_SUFFIXES:
        targets += some({f"{path}#{name}" for pattern in DEFINITIONS for name in pattern.findall(text)})
    return targets


def save(old: Wikic, page: str, targets: list[str], rng: random.Random) -> None:
    """Saves a statement for each target, but for those that the old binary refuses."""
    statements = {}
    for label, target in enumerate(targets):
        # Random words, so that no page is refused as a duplicate of another.
        words = " ".join("".join(rng.choices("bcdfghklmnprstvz", k=8)) for _ in range(4))
        statements[str(label)] = f"It holds {words}.[^{label}]\n\n[^{label}]: {target}\n\n"
    while (result := old.run("ingest", "write", page, "--content", "".join(statements.values()))).returncode != 0:
        refused = set(re.findall(r"- \[\^(\d+)\]: ", result.stdout))
        if not refused & statements.keys():
            sys.exit(f"{old.binary} could not save {page}: {result.stdout}{result.stderr}")
        statements = {label: statement for label, statement in statements.items() if label not in refused}


def rewrite(change: Callable[[str], str]) -> Callable[[Path], object]:
    return lambda file: file.write_text(change(read(file)), encoding="utf-8")


def without_middle(text: str) -> str:
    paragraphs = text.split("\n\n")
    third = len(paragraphs) // 3
    return "\n\n".join(paragraphs[:third] + paragraphs[2 * third :])


# The cited files get these edits in turn.
EDITS: list[Callable[[Path], object]] = [
    lambda file: None,
    rewrite(lambda text: text.replace("\n\n", "\n\n\n")),
    lambda file: file.rename(file.with_name("moved_" + file.name)),
    rewrite(lambda text: re.sub(r"\b\d+\b", lambda number: number[0] + "1", text)),
    rewrite(lambda text: re.sub(r"\b(\w{5,}[dr])\b", r"\1x", text)),
    rewrite(without_middle),
    lambda file: file.unlink(),
]


def edit(root: Path, files: list[Path], pages: list[str]) -> None:
    for index, file in enumerate(files):
        EDITS[index % len(EDITS)](file)
    # A statement that is reworded in an editor becomes unchecked.
    for page in pages:
        rewrite(lambda text: text.replace("\nIt holds ", "\nIt lacks ", 5))(root / "wiki" / f"{page}.md")


def differences(when: str, old: list[Citation], new: list[Citation]) -> list[str]:
    if len(old) != len(new):
        return [f"{when}: {len(old)} citations became {len(new)}"]
    return [f"{when}: {was}\n  became {now}" for was, now in zip(old, new, strict=True) if not agree(was, now)]


def agree(old: Citation, new: Citation) -> bool:
    """Older versions give changed lines their old numbers, even where those may now stand for other text."""
    if old.kind == "lines" and old.status == "changed" and new.lines is None:
        return (old.target, old.status) == (new.target, new.status)
    return old == new


def outcome(before: Citation, after: Citation) -> str:
    return "moved" if after.status == "fresh" and after != before else after.status


def check(old_binary: Path, new_binary: Path, repository: Path, scratch: Path, seed: int) -> list[str]:
    """Prints what was tried, and returns the problems."""
    root, rng = scratch / "repository", random.Random(seed)
    shutil.copytree(repository, root, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    old, new = Wikic(old_binary, root, scratch / "old"), Wikic(new_binary, root, scratch / "new")
    files = choose_files(root, CODE_SUFFIXES, CODE_FILES, rng) + choose_files(root, DOC_SUFFIXES, DOC_FILES, rng)
    old.call("ingest", "sync")
    pages = [f"concepts/upgrade-{index}" for index in range(PAGES)]
    for index, page in enumerate(pages):
        save(old, page, [target for file in files[index::PAGES] for target in propose_targets(root, file, rng)], rng)
    commit_all(root)

    before = old.citations(pages)
    problems = differences("as saved", before, new.citations(pages))
    edit(root, files, pages)
    after = old.citations(pages)
    problems += differences("after edits", after, new.citations(pages))

    tally = Counter(citation.kind for citation in before)
    tally.update(outcome(*pair) for pair in zip(before, after, strict=True))
    counts = ", ".join(f"{tally[name]} {name}" for name in KINDS + OUTCOMES)
    print(f"{repository.name}: {len(before)} citations ({counts}), {len(problems)} differences", flush=True)
    problems += [f"no citation is of the sort `{name}`" for name in KINDS + OUTCOMES if not tally[name]]
    if len(before) < MIN_CITATIONS:
        problems.append(f"fewer than {MIN_CITATIONS} citations were saved: use a larger repository")
    return problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old", type=Path, help="the binary that saves the pages")
    parser.add_argument("new", type=Path, help="the binary that must agree with it")
    parser.add_argument("repositories", type=Path, nargs="+", help="they are copied, and never written to")
    parser.add_argument("--seed", type=int, default=1, help="chooses the files and the citations")
    arguments = parser.parse_args()
    old, new = arguments.old.resolve(), arguments.new.resolve()
    has_failed = False
    for repository in arguments.repositories:
        with tempfile.TemporaryDirectory() as scratch:
            problems = check(old, new, repository.resolve(), Path(scratch), arguments.seed)
        for problem in problems:
            print(f"  {problem}")
        has_failed |= bool(problems)
    return int(has_failed)


if __name__ == "__main__":
    sys.exit(main())
