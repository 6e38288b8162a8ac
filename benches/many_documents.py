"""How cost grows with the number of documents. Usage: many_documents.py SCRATCH [FEW MANY]

The documents are generated minutes of about 2 KB, with words by Zipf's law. CPU time includes that of
child processes, and the wall clock follows it. A server's CPU time is read from /proc, so this needs Linux.
"""

from __future__ import annotations

import os
import random
import resource
import shutil
import sys
import time
from collections.abc import Callable
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from common import WIKIC, Server, wikic

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
WORDS = [a + b + c for a in SYLLABLES for b in SYLLABLES for c in SYLLABLES[:10]]
random.Random(0).shuffle(WORDS)
WEIGHTS = list(accumulate(1 / rank for rank in range(1, len(WORDS) + 1)))
QUESTIONS = [f"what about {WORDS[rank]} and {WORDS[rank * 7]} {WORDS[rank * 31]}" for rank in range(20, 420, 20)]
LATEST = [f"the latest on {WORDS[rank]}" for rank in range(300, 2300, 200)]


class Cost(NamedTuple):
    """In seconds."""

    cpu: float
    wall: float


def minutes(number: int) -> tuple[str, str]:
    """A name and a text, which are the same for the same number."""
    chance = random.Random(number)

    def words(count: int) -> str:
        return " ".join(chance.choices(WORDS, cum_weights=WEIGHTS, k=count))

    day = date(2020, 1, 1) + timedelta(chance.randrange(2_000))
    sections = [f"## {words(3)}\n\n" + " ".join(f"{words(14).capitalize()}." for _ in range(5)) for _ in range(4)]
    return f"{day}-{number}.md", f"# {words(4)}\n\n" + "\n\n".join(sections) + "\n"


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def server_seconds(server: Server) -> float:
    threads = Path(f"/proc/{server.process.pid}/task").glob("*/schedstat")
    return sum(int(thread.read_text().split()[0]) for thread in threads) / 1e9


def mean_cost(clock: Callable[[], float], action: Callable[[str], object], inputs: list[str]) -> Cost:
    cpu, wall = clock(), time.perf_counter()
    for text in inputs:
        action(text)
    return Cost((clock() - cpu) / len(inputs), (time.perf_counter() - wall) / len(inputs))


def measure(scratch: Path, count: int) -> dict[str, Cost]:
    root = scratch / str(count)
    shutil.rmtree(root, ignore_errors=True)
    (root / "raw").mkdir(parents=True)
    os.environ["WIKIC_CACHE_DIR"] = str(scratch / f"cache-{count}")
    shutil.rmtree(os.environ["WIKIC_CACHE_DIR"], ignore_errors=True)
    for name, text in map(minutes, range(count)):
        (root / "raw" / name).write_text(text)
    incoming = []
    for name, text in map(minutes, range(count, count + 10)):
        (scratch / name).write_text(text)
        incoming.append(str(scratch / name))
    # A file that was written a moment ago is read again by every call.
    time.sleep(3)

    def command(*arguments: str) -> None:
        answer = wikic(root, *arguments)
        assert "error" not in answer, answer

    def build(question: str) -> None:
        command("ingest")
        command("query", question)

    def add_by_command(path: str) -> None:
        command("ingest", "add", path)
        command("query", QUESTIONS[0])

    costs = {"First build, with the index": mean_cost(children_seconds, build, QUESTIONS[:1])}
    costs["Command: a query"] = mean_cost(children_seconds, lambda text: command("query", text), QUESTIONS[:10])
    costs["Command: one more document, and a query"] = mean_cost(children_seconds, add_by_command, incoming[:5])

    server = Server([WIKIC, "serve", "--root", str(root)], root)

    def ask(question: str) -> None:
        assert "raw/" in server.call("query", question=question)

    def add(path: str) -> None:
        assert "Added" in server.call("ingest", action="add", source=path)
        ask(QUESTIONS[0])

    def clock() -> float:
        return server_seconds(server)

    for question in QUESTIONS[:3]:
        ask(question)
        time.sleep(1)
    costs["Server: a query"] = mean_cost(clock, ask, QUESTIONS)
    costs['Server: "the latest on X"'] = mean_cost(clock, ask, LATEST)
    costs["Server: one more document, and a query"] = mean_cost(clock, add, incoming[5:])
    server.close()
    return costs


def main() -> None:
    scratch = Path(sys.argv[1]).resolve()
    few, many = map(int, sys.argv[2:] or (2_000, 20_000))
    small, large = measure(scratch, few), measure(scratch, many)
    sizes = f"{few:,} documents | {many:,} | Ratio"
    print(f"| | CPU time: {sizes} | Wall clock: {sizes} |\n" + "|---" * 7 + "|")
    for name, cost in small.items():
        pairs = zip(cost, large[name], strict=True)
        cells = [f"{less * 1000:,.1f} ms | {more * 1000:,.1f} ms | {more / less:.1f}" for less, more in pairs]
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
