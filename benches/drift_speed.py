"""Measures what `doc-drift` adds to `lint`, and to a first answer.

Usage: drift_speed.py TREE SCRATCH [ROUNDS]
A copy of TREE is measured with the rule and without it. If TREE is no repository, the copy gets one commit.
It reads /proc, and so needs Linux.
"""

from __future__ import annotations

import os
import resource
import shutil
import statistics
import sys
import time
from pathlib import Path

from common import WIKIC, Server, git, wikic


def cpu_seconds(root: Path, cache: Path, *arguments: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    answer = wikic(root, *arguments, environment={"WIKIC_CACHE_DIR": str(cache)})
    assert "error" not in answer, answer
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def commit(root: Path) -> None:
    git(root, "add", "-A")
    git(root, "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "-qm", "Edit")


def served_lint(root: Path, cache: Path) -> float:
    """The seconds that a server's first `lint` takes, once the server has gone idle."""
    server = Server([WIKIC, "--root", ".", "serve"], root, {**os.environ, "WIKIC_CACHE_DIR": str(cache)})
    server.call("read_index")
    last_ticks: list[str] = []
    while (ticks := Path(f"/proc/{server.process.pid}/stat").read_text().split()[13:15]) != last_ticks:
        last_ticks = ticks
        time.sleep(2)
    started = time.perf_counter()
    server.call("lint")
    seconds = time.perf_counter() - started
    server.close()
    return seconds


def measure(root: Path, cache: Path, rounds: int) -> list[float]:
    shutil.rmtree(cache, ignore_errors=True)
    served = served_lint(root, cache)
    shutil.rmtree(cache)
    first_answer = cpu_seconds(root, cache, "read-page", next(root.glob("README*")).name)
    first_lint = cpu_seconds(root, cache, "lint")
    warm = [cpu_seconds(root, cache, "lint") for _ in range(rounds)]
    edited, committed = [], []
    for _ in range(rounds):
        (root / "edited.py").write_text(f"LIMIT_{time.time_ns()} = 1\n")
        edited.append(cpu_seconds(root, cache, "lint"))
        commit(root)
        committed.append(cpu_seconds(root, cache, "lint"))
    shutil.rmtree(cache)
    cold_lint = cpu_seconds(root, cache, "lint")
    return [first_answer, cold_lint, first_lint, *map(statistics.median, [warm, edited, committed]), served]


def main() -> None:
    tree, scratch = Path(sys.argv[1]), Path(sys.argv[2])
    rounds = int(sys.argv[3]) if len(sys.argv) > 3 else 5
    root = scratch / tree.name
    if not root.exists():
        shutil.copytree(tree, root, symlinks=True)
    if not (root / ".git").exists():
        git(root, "init", "-q")
        commit(root)
    print("| Seconds | First answer | Cold `lint` | First `lint` | `lint` | After an edit | After a commit | Served |")
    for name, disabled in [("Without", '"doc-drift"'), ("With", "")]:
        (root / "wikic.toml").write_text(f"[lint]\ndisable = [{disabled}]\n")
        seconds = measure(root, scratch / "cache", rounds)
        print(f"| {name} | {' | '.join(f'{value:.3f}' for value in seconds)} |", flush=True)


if __name__ == "__main__":
    main()
