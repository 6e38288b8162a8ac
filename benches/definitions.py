"""The share of an independent tool's functions, methods and types that wikic finds.

Usage: definitions.py LANGUAGE=FOLDER ...   (Python's `ast` for Python; Universal Ctags, by its names, for the rest)
Generated files, which wikic skips, are left out.
"""

from __future__ import annotations

import ast
import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from common import WIKIC, Server

KINDS = {
    *("function", "func", "method", "singletonMethod", "generator", "class", "struct", "enum", "union", "interface"),
    *("trait", "typedef", "type", "talias", "alias", "annotation", "object", "typealias", "protocol"),
}
# Ctags has no Swift parser; there, a declaration's keyword at the start of a line stands in for one.
SWIFT = re.compile(
    r"^\s*(?:(?:@\w+|[a-z]+) )*?(?:func|class|struct|enum|protocol|actor|typealias) (?!func|var)(\w+)", re.MULTILINE
)


def expected(language: str, root: Path) -> dict[str, set[str]]:
    names: dict[str, set[str]] = defaultdict(set)
    if language == "Python":
        for path in root.rglob("*.py"):
            try:
                nodes = ast.walk(ast.parse(path.read_bytes()))
            except SyntaxError:
                continue
            kinds = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
            names[str(path.relative_to(root))] = {node.name for node in nodes if isinstance(node, kinds)}
    elif language == "Swift":
        for path in root.rglob("*.swift"):
            names[str(path.relative_to(root))] = set(SWIFT.findall(path.read_text()))
    else:
        command = ["ctags", "-R", "--output-format=json", f"--languages={language}", "--extras=-{anonymous}", "-f", "-"]
        if language == "C":
            command.append("--map-C=+.h")
        for line in subprocess.run(command, cwd=root, capture_output=True, text=True, check=True).stdout.splitlines():
            tag = json.loads(line)
            # Ctags takes PHP's imports and TypeScript's `import { type A }` for aliases,
            # and the macro in C's `TEST(name) {` for the function.
            is_defined = re.search(rf"type {re.escape(tag['name'])}\s*[=<]", str(tag.get("pattern")))
            is_import = language in ("PHP", "TypeScript") and tag.get("kind") == "alias" and not is_defined
            is_macro = language in ("C", "C++") and tag.get("kind") == "function" and tag["name"].isupper()
            # It also takes object literals in JavaScript for classes, and lambdas' parameters in Kotlin for methods.
            keyword = {
                "JavaScript": r"function|class |=>|\) \{",
                "Kotlin": r"\b(fun|class|interface|typealias|object \w+) ",
            }
            is_variable = not re.search(keyword.get(language, ""), str(tag.get("pattern")))
            if (
                tag.get("kind") in KINDS
                and not (is_import or is_macro or is_variable)
                and re.fullmatch(r"[\w$?!=]+", tag["name"])
            ):
                names[tag["path"]].add(tag["name"])
    return names


def main() -> None:
    print("| Language | Project | Definitions | Found | Some misses |\n|---|---|---|---|---|")
    for argument in sys.argv[1:]:
        language, folder = argument.split("=")
        root = Path(folder)
        server = Server([WIKIC, "serve", "--root", "."], root)
        files = sorted(expected(language, root).items())
        files = [it for it in files if "is not read: generated" not in server.call("read_page", page=it[0], budget=60)]
        wanted = [(path, name) for path, names in files for name in sorted(names)]
        missed = [
            f"{path}#{name}"
            for path, name in wanted
            if not server.call("read_page", page=f"{path}#{name}", budget=60).startswith("# ")
        ]
        server.close()
        share, some = 1 - len(missed) / len(wanted), ", ".join(missed[:: len(missed) // 6 + 1])
        print(f"| {language} | {root.name} | {len(wanted)} | {share:.1%} | {some} |", flush=True)


if __name__ == "__main__":
    main()
