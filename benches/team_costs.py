"""What one call costs a shared server, in CPU time with git's, and what mounts cost in memory (Linux).

Usage: team_costs.py DJANGO_SOURCE FLASK
"""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path

from common import git, wikic
from shared import Client, Shared, new_token

CALLS = 30
MOUNTS = 20
ENTRIES_A_DAY = 30
QUESTIONS = [
    "how are sessions signed?",
    "how does a blueprint register a route?",
    "where is the config loaded from a file?",
]


class Meter:
    def __init__(self, server: Shared, token: str) -> None:
        self.server, self.client = server, Client(server.port, token)

    def mean(self, tool: str, calls: list[dict[str, object]]) -> str:
        """The first three calls warm up."""
        for arguments in calls[:3]:
            self.client.call(tool, **arguments)
        before = self.server.cpu_seconds()
        for arguments in calls[3:]:
            self.client.call(tool, **arguments)
        return f"{(self.server.cpu_seconds() - before) / len(calls[3:]) * 1000:.0f} ms"

    def write(self) -> str:
        facts = [f"- Fact {time.time_ns()}-{number}." for number in range(CALLS + 3)]
        fixed = {"action": "append", "page": "concepts/facts", "force": True}
        return self.mean("ingest", [{**fixed, "content": fact} for fact in facts])

    def question(self, **scope: str) -> str:
        return self.mean("query", [{"question": QUESTIONS[number % 3], **scope} for number in range(CALLS + 3)])


@contextmanager
def serving(root: Path, *flags: str) -> Iterator[Meter]:
    tokens = root.parent / "tokens"
    token = new_token(root, tokens, f"Client {time.time_ns()}")
    server = Shared(root, tokens, [*flags, "--rate", "1000000"])
    try:
        meter = Meter(server, token)
        while "incomplete" in meter.client.call("query", question="where does it start?").rsplit("\n", 1)[-1]:
            time.sleep(1)
        # A server goes on with its start after its first answer.
        idle = -1.0
        while server.cpu_seconds() - idle > 0.015:
            idle = server.cpu_seconds()
            time.sleep(1)
        yield meter
    finally:
        server.stop()


def start_repository(root: Path) -> None:
    git(root, "init", "-q")
    wikic(root, "init")
    git(root, "add", "-A")
    git(root, "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "-qm", "Start")


def write_log(root: Path, entries: int) -> None:
    text = "# Log\n"
    for number in range(entries):
        if number % ENTRIES_A_DAY == 0:
            text += f"\n## {date(2020, 1, 1) - timedelta(number // ENTRIES_A_DAY)}\n\n"
        text += f"- Added to `concepts/topic{number % 50}` [by Client {number % 7}, with bench]\n"
    (root / "wiki/log.md").write_text(text)


def measure(scratch: Path, django_source: Path, flask: Path) -> None:
    handbook, django = scratch / "handbook", scratch / "django"
    handbook.mkdir()
    (handbook / "README.md").write_text("# Handbook\n")
    start_repository(handbook)
    with serving(handbook, "--commit") as meter:
        print(f"a write with its commit, in a handbook: {meter.write()}; {meter.server.memory_mib():.0f} MiB")

    mounts = []
    for number in range(MOUNTS):
        copy = shutil.copytree(flask, scratch / f"flask{number}", symlinks=True)
        mounts += ["--mount", f"flask{number}={copy}"]
    with serving(handbook, *mounts) as meter:
        costs = f"{meter.question()}; to one of them: {meter.question(path='@flask1')}"
        print(f"a question with {MOUNTS} mounts: {costs}; {meter.server.memory_mib():.0f} MiB")

    shutil.copytree(django_source, django, symlinks=True)
    start_repository(django)
    with serving(django, "--commit") as meter:
        print(f"a write with its commit, in Django: {meter.write()}")
    for entries in (300, 9_000):
        write_log(django, entries)
        with serving(django) as meter:
            print(f"a write in Django with no commit, and {entries} entries in the log: {meter.write()}")


def main() -> None:
    django, flask = map(Path, sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["WIKIC_CACHE_DIR"] = f"{scratch}/cache"
        measure(Path(scratch), django, flask)


if __name__ == "__main__":
    main()
