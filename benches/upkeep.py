"""Counts the tokens of writing a wiki at an old commit, and of repairing it at a later one.

Usage: upkeep.py CLONE OLD NEW PAGES SCRATCH
PAGES is a folder of pages on the OLD commit, as a writer sends them. No model is needed, since the writer is played:
it takes one task for each page, and in the repair it rewrites every statement that it is shown and adds two sentences
for each addition. A real writer confirms most statements instead, which costs less. It needs tiktoken.
"""

from __future__ import annotations

import json
import re
import sys
from pathlib import Path

from common import WIKIC, Server, checkout, git
from tokenizer import counter

STATEMENT = re.compile(r"^(\d+)\. (?:\(\S+\) )?(.*)$", re.MULTILINE)
TASK = re.compile(r"^# Task (\S+)", re.MULTILINE)
TOKENS_OF_AN_ADDITION = 120
# As the skill asks for.
BUDGET = 7000


class Writer:
    """Counts both directions of each call."""

    def __init__(self, root: Path) -> None:
        self.server = Server([WIKIC, "serve", "--root", "."], root)
        self.calls = self.tokens = 0

    def ingest(self, **arguments: object) -> str:
        text = self.server.call("ingest", **arguments)
        self.calls += 1
        self.tokens += counter()(json.dumps(arguments) + text)
        return text


def write(writer: Writer, pages: Path) -> None:
    files = sorted(pages.rglob("*.md"))
    tasks = 0
    while tasks < len(files) and (task := TASK.search(writer.ingest(action="task", task="explain", budget=BUDGET))):
        tasks += 1
        # Not counted: a real writer ends a task by writing its page.
        writer.server.call("ingest", action="finish", task=task[1])
    # Without a plan there may be fewer tasks than pages. A plan's pages cost as much each.
    writer.tokens = writer.tokens * len(files) // tasks
    for file in files:
        name = file.relative_to(pages).with_suffix("").as_posix()
        writer.ingest(action="write", page=name, content=file.read_text(), force=True)


def repair(writer: Writer) -> int:
    """Returns the number of statements that were shown."""
    shown = 0
    text = ""
    while task := TASK.search(text) or TASK.search(text := writer.ingest(action="task", task="refresh", budget=BUDGET)):
        statements = STATEMENT.findall(text)
        shown += len(statements)
        edits = [{"action": "edit", "old": f"#{number}", "content": words} for number, words in statements]
        writer.tokens += counter()(json.dumps(edits))
        # Evidence that is gone cannot be confirmed, and would come again.
        changes = [{"action": "confirm"}, {"action": "finish"}]
        text = writer.ingest(action="batch", task=task[1], changes=changes, budget=BUDGET)
    while task := TASK.search(text := writer.ingest(action="task", task="update", budget=BUDGET)):
        writer.tokens += TOKENS_OF_AN_ADDITION * text.count("\n### ")
        writer.ingest(action="finish", task=task[1])
    return shown


def main() -> None:
    clone, old, new, pages, scratch = sys.argv[1:]
    root = checkout(Path(clone), old, Path(scratch))
    author = Writer(root)
    write(author, Path(pages))
    author.server.close()
    git(root, "checkout", "-q", "-f", new)
    keeper = Writer(root)
    shown = repair(keeper)
    keeper.server.close()
    print(f"Writing: {author.tokens} tokens in {author.calls} calls")
    print(f"Repair of {shown} statements: {keeper.tokens} tokens in {keeper.calls} calls")
    print(f"Share: {keeper.tokens / author.tokens:.0%}")


if __name__ == "__main__":
    main()
