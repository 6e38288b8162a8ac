"""Fifty clients on one shared server, each calling again as soon as it is answered (Linux).

    team_load.py SECONDS PROJECT MOUNT MOUNT [SERVE-FLAG...]

The project is copied, and the mounts are read where they are. For SECONDS, one call in ten is a write. The other
runs take a tenth as long: reads alone, both again with pauses that halve the load, and both on one core.
"""

from __future__ import annotations

import itertools
import os
import random
import re
import shutil
import statistics
import sys
import tempfile
import threading
import time
from dataclasses import dataclass, field
from pathlib import Path

from common import git, wikic
from shared import Client, Refused, Shared, new_token

CLIENTS = 50
DEFINITION = re.compile(r"^def ([a-z]+_[a-z_]+)\(", re.MULTILINE)
serial = itertools.count()


@dataclass
class Run:
    reads: list[float] = field(default_factory=list)
    writes: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    acknowledged: list[str] = field(default_factory=list)
    memory: list[float] = field(default_factory=list)
    # When each call was answered, in seconds from the start.
    ends: list[float] = field(default_factory=list)
    per_second: float = 0
    cores_used: float = 0


def definitions(root: Path) -> list[tuple[str, str]]:
    """Functions to ask about and to cite, as (path, name)."""
    paths = [path for path in git(root, "ls-files", "*.py").split() if "test" not in path]
    return [(path, name) for path in paths for name in DEFINITION.findall((root / path).read_text(errors="replace"))]


def read(client: Client, chance: random.Random, path: str, name: str) -> None:
    kind = chance.random()
    if kind < 0.5:
        client.call("query", question=f"how does it {name.replace('_', ' ')} in {Path(path).stem}?")
    elif kind < 0.65:
        client.call("query", question=f"callers of {name}")
    elif kind < 0.95:
        client.call("read_page", page=f"{path}#{name}")
    else:
        client.call("read_index")


def write(client: Client, chance: random.Random, path: str, name: str) -> str:
    """Returns a word that only this write has."""
    word = f"mark{next(serial)}x"
    fact = f"When it must {name.replace('_', ' ')}, {word} applies."
    if chance.random() < 0.5:
        client.call("ingest", action="remember", content=fact, cite=[f"{path}#{name}"], force=True)
    else:
        content = f"- {fact}[^1]\n\n[^1]: {path}#{name}"
        client.call("ingest", action="append", page=f"concepts/t{chance.randrange(50)}", content=content, force=True)
    return word


def load(
    server: Shared, tokens: list[str], known: list[tuple[str, str]], seconds: float, writes: float, pause: float = 0
) -> Run:
    """`writes` is their share of the calls, and `pause` the mean time that a client waits before each."""
    run, start, cpu = Run(), time.monotonic(), server.cpu_seconds()

    def work(number: int) -> None:
        client, chance = Client(server.port, tokens[number]), random.Random(f"{number} {writes} {pause}")
        while time.monotonic() < start + seconds:
            time.sleep(chance.random() * 2 * pause)
            began = time.monotonic()
            try:
                if chance.random() < writes:
                    run.acknowledged.append(write(client, chance, *chance.choice(known)))
                    run.writes.append(time.monotonic() - began)
                else:
                    read(client, chance, *chance.choice(known))
                    run.reads.append(time.monotonic() - began)
                run.ends.append(time.monotonic() - start)
            except (Refused, OSError) as error:
                run.errors.append(str(error))
        client.close()

    threads = [threading.Thread(target=work, args=(number,)) for number in range(CLIENTS)]
    for thread in threads:
        thread.start()
    for _ in range(10):
        time.sleep(seconds / 10)
        run.memory.append(server.memory_mib())
    for thread in threads:
        thread.join()
    elapsed = time.monotonic() - start
    run.per_second = (len(run.reads) + len(run.writes)) / elapsed
    run.cores_used = (server.cpu_seconds() - cpu) / elapsed
    return run


def percentile(times: list[float], rank: int) -> float:
    return statistics.quantiles(times, n=100)[rank - 1] * 1000


def report(name: str, run: Run) -> None:
    line = f"{name}: {run.per_second:.0f} calls/s on {run.cores_used:.2f} cores, {len(run.errors)} errors"
    for kind, times in [("reads", run.reads), ("writes", run.writes)]:
        if len(times) > 1:
            line += f"; {len(times)} {kind}, median {percentile(times, 50):.0f} ms, p95 {percentile(times, 95):.0f} ms"
    print(line, *run.errors[:3], sep="\n  ", flush=True)


def measure(scratch: Path, project: Path, flags: list[str], cores: set[int], seconds: list[float]) -> dict[str, Run]:
    """Reads alone, and then with writes, on a copy of its own."""
    root, folder = scratch / f"on-{len(cores)}", scratch / f"tokens-{len(cores)}"
    shutil.copytree(project, root, symlinks=True, ignore=shutil.ignore_patterns(".git"))
    git(root, "init", "-q")
    wikic(root, "init")
    git(root, "add", "-A")
    git(root, "-c", "user.name=Bench", "-c", "user.email=bench@example.com", "commit", "-qm", "Start")
    tokens = [new_token(root, folder, f"Client {number}") for number in range(CLIENTS)]
    known = definitions(root)
    assert known, f"{project} has no Python functions to ask about"
    server = Shared(root, folder, [*flags, "--rate", "1000000"], cores)
    try:
        warming = Client(server.port, tokens[0])
        while "incomplete" in warming.call("query", question="where does it start?").rsplit("\n", 1)[-1]:
            time.sleep(1)
        load(server, tokens, known, min(seconds[0], 5), 0)
        reading, mixed = load(server, tokens, known, seconds[0], 0), load(server, tokens, known, seconds[1], 0.1)
        runs = {"reads alone": reading, "with writes": mixed}
        if len(cores) > 1:
            # At full load, clients gather in the queue of writes, which flatters the reads.
            pause = CLIENTS / (mixed.per_second / 2)
            runs["reads alone, at half load"] = load(server, tokens, known, seconds[0], 0, pause)
            runs["with writes, at half load"] = load(server, tokens, known, seconds[0], 0.1, pause)
    finally:
        server.stop()
    for name, run in runs.items():
        report(f"{len(cores)} cores, {name}", run)
    pages = "".join(page.read_text() for page in (root / "wiki").rglob("*.md"))
    lost = {word for run in runs.values() for word in run.acknowledged} - set(re.findall(r"mark\d+x", pages))
    print(f"  {len(lost)} acknowledged writes lost; MiB at each tenth: {[round(it) for it in mixed.memory]}")
    assert not lost and not any(run.errors for run in runs.values())
    return runs


def main() -> None:
    seconds, project, flags = float(sys.argv[1]), Path(sys.argv[2]), sys.argv[5:]
    for name, folder in zip("ab", sys.argv[3:5], strict=True):
        flags += ["--mount", f"{name}={Path(folder).resolve()}"]
    first, second = sorted(os.sched_getaffinity(0))[:2]
    brief = max(seconds / 10, 5)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["WIKIC_CACHE_DIR"] = f"{scratch}/cache"
        two = measure(Path(scratch), project, flags, {first, second}, [brief, seconds])
        one = measure(Path(scratch), project, flags, {first}, [brief, brief])
    for load_name in ["", ", at half load"]:
        with_writes, alone = (percentile(two[name + load_name].reads, 95) for name in ["with writes", "reads alone"])
        print(f"a read's p95 with writes / without{load_name}: {with_writes / alone:.2f}")
    for name in one:
        # Over the same first seconds, since the wiki grows during the long run.
        on_two, on_one = (sum(end < brief for end in runs[name].ends) for runs in [two, one])
        print(f"two cores / one, {name}: {on_two / on_one:.2f}")


main()
