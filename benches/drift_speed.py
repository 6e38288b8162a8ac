"""Measures what `doc-drift` adds to `lint`, and to a first answer.

Usage: drift_speed.py TREE SCRATCH [--old BINARY] [--rounds N]
A copy of TREE is measured with the rule and without it, and with an older wikic if one is given. They take turns in each
round, and a cell is the median by the wall clock, with the CPU seconds in brackets. If TREE is no repository, the copy gets
one commit. It reads /proc, and so needs Linux.
"""

from __future__ import annotations

import argparse
import os
import resource
import shutil
import statistics
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from common import WIKIC, Server, git

# By the wall clock, and of CPU.
Seconds = tuple[float, float]
# A row that costs little is measured this many times in each round.
REPEATS = 3


@dataclass
class Contender:
    name: str
    binary: str
    settings: str


def commit(root: Path) -> None:
    git(root, "add", "-A")
    git(root, "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "-qm", "Edit")


def run(command: list[str], root: Path, environment: dict[str, str]) -> Seconds:
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, cwd=root, env=environment, stdout=subprocess.DEVNULL, check=True)
    wall, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def served_lint(binary: str, root: Path, environment: dict[str, str]) -> Seconds:
    """A server's first `lint`, once the server has gone idle."""
    server = Server([binary, "--root", ".", "serve"], root, environment)

    def cpu() -> float:
        ticks = Path(f"/proc/{server.process.pid}/stat").read_text().split()[13:15]
        return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")

    server.call("read_index")
    idle = -1.0
    while cpu() != idle:
        idle = cpu()
        time.sleep(1)
    started = time.perf_counter()
    server.call("lint")
    seconds = time.perf_counter() - started, cpu() - idle
    server.close()
    return seconds


def measure(binary: str, root: Path, cache: Path) -> Iterator[tuple[str, Seconds]]:
    environment = {**os.environ, "WIKIC_CACHE_DIR": str(cache)}

    def verb(*arguments: str) -> Seconds:
        return run([binary, "--root", ".", *arguments], root, environment)

    shutil.rmtree(cache, ignore_errors=True)
    yield "`lint`, empty cache, as in CI", verb("lint")
    shutil.rmtree(cache)
    yield "First answer, empty cache", verb("read-page", next(root.glob("README*")).name)
    yield "First `lint` after another command", verb("lint")
    for _ in range(REPEATS):
        yield "Later `lint`", verb("lint")
        (root / "edited.py").write_text(f"LIMIT_{time.time_ns()} = 1\n")
        yield "`lint` after an edit", verb("lint")
        commit(root)
        yield "`lint` after a commit", verb("lint")
    shutil.rmtree(cache)
    yield "First `lint` of an idle server", served_lint(binary, root, environment)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tree", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--old", type=Path, help="a wikic from before the rule")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    root = arguments.scratch / arguments.tree.name
    if not root.exists():
        shutil.copytree(arguments.tree, root, symlinks=True)
    if not (root / ".git").exists():
        git(root, "init", "-q")
        commit(root)

    contenders = [Contender("Without", WIKIC, '[lint]\ndisable = ["doc-drift"]\n'), Contender("With", WIKIC, "")]
    if arguments.old:
        contenders.insert(0, Contender("Old", str(arguments.old.resolve()), ""))
    rows: dict[str, dict[str, list[Seconds]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(arguments.rounds):
        for contender in contenders:
            (root / "wikic.toml").write_text(contender.settings)
            if git(root, "status", "--porcelain"):
                commit(root)
            for row, seconds in measure(contender.binary, root, arguments.scratch.resolve() / "cache"):
                rows[row][contender.name].append(seconds)

    print(f"| Seconds | {' | '.join(contender.name for contender in contenders)} | With / {contenders[0].name} |")
    for row, samples in rows.items():
        medians = [[statistics.median(values) for values in zip(*seconds, strict=True)] for seconds in samples.values()]
        cells = [f"{wall:.3f} ({cpu:.2f})" for wall, cpu in medians]
        print(f"| {row} | {' | '.join(cells)} | {medians[-1][0] / medians[0][0]:.1f} |")


if __name__ == "__main__":
    main()
