"""Cites every function of a project, changes the code, and counts the marks.

Usage: staleness.py SCRATCH [LANGUAGE=FOLDER ...] [later:LANGUAGE=CLONE:FOLDER ...] [history=FLASK_CLONE]
`later:` cites a folder of a clone as it was 100 commits ago, and counts the marks that unchanged functions have now.
It needs Universal Ctags, and the formatters of `FORMATTERS`, on PATH.
"""

from __future__ import annotations

import ast
import json
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import Any

from common import WIKIC, Server, git, wikic

# Each language's extension, comment mark, and a real formatter with settings other than the project's.
FORMATTERS = {
    "Python": ("py", "#", "ruff format -q --isolated --line-length 50 --config \"format.quote-style='single'\""),
    "TypeScript": (
        "ts",
        "//",
        "prettier --no-config --log-level silent --write --print-width 50 --single-quote --no-semi --trailing-comma none --arrow-parens avoid",
    ),
    "Rust": ("rs", "//", "rustfmt --edition 2021 --config max_width=60"),
    "Go": ("go", "//", "gofumpt -w"),
    "Java": (
        "java",
        "//",
        "clang-format -i --style='{BasedOnStyle: Microsoft, ColumnLimit: 60, BreakStringLiterals: false}'",
    ),
    "C": ("c", "//", "clang-format -i --style='{BasedOnStyle: GNU, ColumnLimit: 50, SortIncludes: Never}'"),
}
MUTATIONS = {
    "an operator changed": (
        r" (==|!=|&&|\|\||<|>|\+|-|and|or) (?=[\w(])",
        lambda old: " != " if old == " == " else " == ",
    ),
    "a literal changed": (r"(?<=[ (\[])\d+(?=[,;)\]])", lambda old: str(int(old) + 1)),
    "a call changed": (r"(?<=[a-z])\((?=[\w)])", lambda _: "x("),
}
# A constant of a file or a class, up to the first character of its number or string.
CONSTANT = re.compile(
    r"(?:#define |(?:export |pub\S* )?const |  (?:private |public )?static final \w+ |)"
    r"(?P<name>[A-Z][A-Z_]+)(?:: \S+)?(?: = | +)(?:[1-9]|\")"
)
PER_PAGE = 40
LATER_COMMITS = 100
TEST_FILE = re.compile(r"(^|/)(tests?|examples|benchmarks)/|[._]test\.|/tests\.")

Citation = dict[str, Any]


def cite(root: Path, targets: list[str]) -> list[str]:
    """Returns the pages. A target that wikic refuses is left out, and shows as a smaller count."""
    server, pages = Server([WIKIC, "serve", "--root", "."], root), []
    for start in range(0, len(targets), PER_PAGE):
        own = dict(enumerate(targets[start : start + PER_PAGE], start))
        while own:
            content = "".join(f"Fact n{at}.[^{at}]\n\n[^{at}]: {target}\n\n" for at, target in own.items())
            answer = server.call("ingest", action="write", page=f"concepts/p{start}", content=content, force=True)
            refused = {int(label) for label in re.findall(r"^- \[\^(\d+)\]", answer, re.MULTILINE)}
            own = {at: target for at, target in own.items() if refused and at not in refused}
        pages.append(f"concepts/p{start}")
    server.close()
    return pages


def citations(root: Path, pages: list[str]) -> list[Citation]:
    return [it for page in pages for it in wikic(root, "read-page", page).get("citations", [])]


def functions(language: str, root: Path, extension: str) -> list[str]:
    command = ["ctags", "-R", "--output-format=json", f"--languages={language}", "--extras=-{anonymous}", "-f", "-"]
    tags = map(
        json.loads, subprocess.run(command, cwd=root, capture_output=True, text=True, check=True).stdout.splitlines()
    )
    kinds = {"function", "func", "method", *(["member"] if language == "Python" else [])}
    targets = set()
    for tag in (it for it in tags if it.get("kind") in kinds and it["path"].endswith(f".{extension}")):
        owner = re.split(r"\.|::", tag["scope"])[-1] + "." if tag.get("scopeKind", "package") != "package" else ""
        targets.add(f"{tag['path']}#{owner}{tag['name']}")
    return sorted(targets)


def holds_name(root: Path, citation: Citation) -> bool:
    first, last = citation["lines"]
    lines = (root / citation["path"]).read_text().split("\n")[first - 1 : last]
    return str(re.split(r"[#.]", citation["target"])[-1]) in "\n".join(lines)


def code_lines(lines: list[str], first: int, last: int) -> list[int]:
    """The indexes of a function's own lines, past its header, that hold no comment or string."""
    own, is_quoted, in_body = [], False, False
    for at in range(first - 1, last):
        line = lines[at].strip()
        is_plain = not is_quoted and not re.search(r"[\"'`#]|//|/\*|^\*|\bdef |: \w+\[", line)
        own += [at] if in_body and is_plain else []
        is_quoted ^= line.count('"""') % 2 == 1 or ("/*" in line) != ("*/" in line)
        in_body = in_body or line.endswith(("{", ":"))
    return own


def swapped(lines: list[str], cited: list[tuple[list[int], str]]) -> list[str]:
    """With the functions exchanged in pairs, where two of one owner have only blank lines and comments between."""
    for ((first, last), target), ((start, end), other) in zip(cited[::2], cited[1::2]):
        between = lines[last : start - 1]
        is_plain = all(re.match(r"\s*($|//|/?\*|# )", line) for line in between)
        if last < start and is_plain and re.sub(r"\w+$", "", target) == re.sub(r"\w+$", "", other):
            lines[first - 1 : end] = lines[start - 1 : end] + between + lines[first - 1 : last]
    return lines


def language_rows(language: str, project: Path, scratch: Path) -> None:
    extension, mark, formatter = FORMATTERS[language]
    root = scratch / language
    shutil.rmtree(root, ignore_errors=True)
    shutil.copytree(project, root, ignore=shutil.ignore_patterns(".git", "tests", "*_test.go", "benchmarks"))
    originals = {path: path.read_text() for path in root.rglob(f"*.{extension}")}
    pages = cite(root, functions(language, root, extension))
    before = citations(root, pages)

    def restore() -> None:
        for path, text in originals.items():
            path.write_text(text)

    def harmless(name: str) -> None:
        now = citations(root, pages)
        wrong = [it["target"] for it in now if it["status"] != "fresh" or not holds_name(root, it)]
        print(
            f"| {language} | {name} | {len(now)} | {1 - len(wrong) / len(now):.1%} fresh | {', '.join(wrong[:: len(wrong) // 3 + 1])} |",
            flush=True,
        )

    def harmful(name: str, edit: Callable[[list[str], int, int], bool]) -> None:
        texts = {path: text.split("\n") for path, text in originals.items()}
        touched = [at for at, it in enumerate(before) if edit(texts[root / it["path"]], *it["lines"])]
        for path, lines in texts.items():
            path.write_text("\n".join(lines))
        now = citations(root, pages)
        missed = [now[at]["target"] for at in touched if now[at]["status"] not in ("changed", "missing")]
        result = f"{1 - len(missed) / len(touched):.1%} marked" if touched else "no such case"
        print(f"| {language} | {name} | {len(touched)} | {result} | {', '.join(missed[:3])} |", flush=True)
        restore()

    subprocess.run([*shlex.split(formatter), *originals], capture_output=True, check=False)
    reformatted = sum(path.read_text() != text for path, text in originals.items())
    assert reformatted, f"`{formatter}` changed nothing: is it installed?"
    harmless(f"{formatter.split()[0]} ({reformatted} of {len(originals)} files changed)")
    for path, text in originals.items():
        commented = re.sub(r"^([ \t]+)(return\b[^\\\n]*)$", rf"\1{mark} why\n\1\2", text, flags=re.MULTILINE)
        path.write_bytes(f"{mark} a\n\n\n{commented}".replace("\n", "\r\n").encode())
    harmless("comments, CRLF, lines above")
    restore()
    entries = [entry for entry in root.iterdir() if entry.name != "wiki"]
    (root / "moved").mkdir()
    for entry in entries:
        entry.rename(root / "moved" / entry.name)
    harmless("every file moved")
    for entry in entries:
        (root / "moved" / entry.name).rename(entry)

    for path, text in originals.items():
        own = sorted((it["lines"], it["target"]) for it in before if root / it["path"] == path)
        path.write_text("\n".join(swapped(text.split("\n"), own)))
    harmless("neighbouring functions swapped")
    restore()

    for name, (pattern, changed) in MUTATIONS.items():

        def mutate(
            lines: list[str], first: int, last: int, pattern: str = pattern, changed: Callable[[str], str] = changed
        ) -> bool:
            for at in code_lines(lines, first, last):
                if lines[at].endswith(" "):
                    return False
                if re.search(pattern, lines[at]):
                    lines[at] = re.sub(pattern, lambda found: changed(found[0]), lines[at], count=1) + " "
                    return True
            return False

        harmful(name, mutate)

    def change_constant(lines: list[str], first: int, last: int) -> bool:
        read = {name for at in code_lines(lines, first, last) for name in re.findall(r"(?<![.\w])[A-Z]\w+", lines[at])}
        for at, line in enumerate(lines):
            found = CONSTANT.match(line)
            if found and found["name"] in read and not first <= at + 1 <= last:
                lines[at] = f"{line[: found.end()]}1{line[found.end() :]}"
                return True
        return False

    harmful("a constant that it reads changed", change_constant)

    def delete(lines: list[str], first: int, last: int) -> bool:
        lines[first - 1 : last] = [""] * (last - first + 1)
        return True

    harmful("deleted", delete)


class Bare(ast.NodeTransformer):
    """Takes docstrings and type hints out."""

    def visit(self, node: ast.AST) -> ast.AST | None:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str):
            return None
        if isinstance(node, ast.AnnAssign):
            node = ast.Assign([node.target], node.value) if node.value else ast.Expr(node.target)
        for field in ("annotation", "returns"):
            if hasattr(node, field):
                setattr(node, field, None)
        return self.generic_visit(node)


def trees(root: Path) -> tuple[dict[str, str], dict[str, str]]:
    """Each function's syntax tree by its target, and the values of the constants of each name."""
    found: dict[str, str] = {}
    constants: dict[str, str] = {}

    def walk(node: ast.AST, prefix: str, is_local: bool) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
                found[prefix + child.name] = found.get(prefix + child.name, "") + ast.dump(child)
                walk(child, f"{prefix}{child.name}.", True)
            elif isinstance(child, ast.ClassDef):
                walk(child, f"{prefix}{child.name}.", False)
            elif isinstance(child, ast.Assign) and isinstance(child.targets[0], ast.Name) and not is_local:
                constants[child.targets[0].id] = constants.get(child.targets[0].id, "") + ast.dump(child.value)
            else:
                walk(child, prefix, is_local)

    for path in sorted(root.glob("src/**/*.py")):
        walk(Bare().visit(ast.parse(path.read_text())) or ast.Pass(), f"{path.relative_to(root)}#", False)
    return found, constants


def history_row(clone: Path, scratch: Path) -> None:
    root = scratch / "history"
    commits = git(clone, "log", "--first-parent", "--format=%H", "-201", "--", "src").split()[::-1]
    changes, misses, unchanged, alarms = 0, [], 0, []

    def check_out(commit: str) -> None:
        shutil.rmtree(root / "src", ignore_errors=True)
        subprocess.run(f"git -C {clone} archive {commit} src | tar -xm -C {root}", shell=True, check=True)

    for old, new in pairwise(commits):
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir(parents=True)
        check_out(old)
        (before, old_constants), touched = trees(root), git(clone, "diff", "--name-only", old, new).split()
        pages = cite(root, [target for target in before if target.split("#")[0] in touched])
        check_out(new)
        after, new_constants = trees(root)
        changed_constants = [name for name, value in old_constants.items() if new_constants.get(name) != value]
        for it in citations(root, pages):
            tree, is_marked = before[it["target"]], it["status"] in ("changed", "missing")
            if tree != after.get(f"{it['path']}#{it['target'].split('#')[1]}"):
                changes += 1
                misses += [] if is_marked else [f"{new[:8]} {it['target']}"]
            elif not any(f"'{name}'" in tree for name in changed_constants):
                unchanged += 1
                alarms += [f"{new[:8]} {it['target']}"] if is_marked else []
    print(
        f"| Python | {len(commits) - 1} commits: changed | {changes} | {len(misses)} missed | {', '.join(misses[:5])} |"
    )
    print(
        f"| Python | the same: unchanged, in files that changed | {unchanged} | {len(alarms) / unchanged:.2%} false alarms | {', '.join(alarms[:: len(alarms) // 5 + 1])} |"
    )


def later_row(language: str, place: str, scratch: Path) -> None:
    root, extension = scratch / f"later-{Path(place.split(':')[0]).name}", FORMATTERS[language][0]
    clone, folder = place.rsplit(":", 1)

    def check_out(commit: str) -> None:
        for entry in root.iterdir():
            if entry.is_symlink() or entry.is_file():
                entry.unlink()
            elif entry.name != "wiki":
                shutil.rmtree(entry)
        subprocess.run(f"git -C {clone} archive {commit} {folder} | tar -xm -C {root}", shell=True, check=True)

    def text_of(citation: Citation) -> str | None:
        if not citation["lines"]:
            return None
        first, last = citation["lines"]
        return "\n".join((root / citation["path"]).read_text().split("\n")[first - 1 : last])

    shutil.rmtree(root, ignore_errors=True)
    root.mkdir(parents=True)
    check_out(f"HEAD~{LATER_COMMITS}")
    pages = cite(root, [it for it in functions(language, root, extension) if not TEST_FILE.search(it.split("#")[0])])
    texts = [text_of(it) for it in citations(root, pages)]
    check_out("HEAD")
    unchanged = [it for it, text in zip(citations(root, pages), texts, strict=True) if text_of(it) == text]
    checks = sum(bool(it["notes"]) for it in unchanged) / len(unchanged)
    stale = sum(it["status"] != "fresh" for it in unchanged) / len(unchanged)
    name = f"{Path(clone).name}, {LATER_COMMITS} commits later: unchanged, of {len(texts)}"
    print(f"| {language} | {name} | {len(unchanged)} | {checks:.1%} CHECK, {stale:.1%} STALE | |", flush=True)


def main() -> None:
    print("| Language | Change | Citations | Result | Some exceptions |\n|---|---|---|---|---|")
    for argument in sys.argv[2:]:
        language, folder = argument.split("=")
        if language == "history":
            history_row(Path(folder), Path(sys.argv[1]))
        elif language.startswith("later:"):
            later_row(language.removeprefix("later:"), folder, Path(sys.argv[1]))
        else:
            language_rows(language, Path(folder), Path(sys.argv[1]))


if __name__ == "__main__":
    main()
