"""Two servers and a person's clone change one wiki, while servers are killed and the remote comes and goes (Linux).

    team_faults.py [CHANGES [SEED]]

All three must end with the same files, and with every word that was acknowledged.
"""

from __future__ import annotations

import os
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from pathlib import Path
from typing import Any

from common import git, wikic
from shared import Client, Refused, Shared, new_token

PAGES = 8
FLAGS = ["--sync-every", "1"]
WORD = re.compile(r"w\d+x")


class Trial:
    def __init__(self, scratch: Path, changes: int, seed: int) -> None:
        self.changes, self.seed = changes, seed
        self.remote, self.tokens = scratch / "remote.git", scratch / "tokens"
        self.person, self.clones = scratch / "person", [scratch / "first", scratch / "second"]
        self.acknowledged: list[str] = []
        self.counts: Counter[str] = Counter()
        git(scratch, "init", "-q", "--bare", "-b", "main", self.remote.name)
        git(scratch, "clone", "-q", self.remote.name, "person")
        git(self.person, "config", "user.name", "Pat")
        git(self.person, "config", "user.email", "pat@example.com")
        (self.person / "app.py").write_text("".join(f"def job{n}():\n    return {n}\n\n" for n in range(PAGES)))
        wikic(self.person, "init")
        for page in range(PAGES):
            wikic(self.person, "ingest", "write", f"concepts/p{page}", "--force", stdin="The owners are: end.")
        self.commit()
        git(self.person, "push", "-q", "-u", "origin", "main")
        for clone in self.clones:
            git(scratch, "clone", "-q", self.remote.name, clone.name)
        self.token = new_token(self.person, self.tokens, "Ana", "approver")
        self.servers = [Shared(clone, self.tokens, FLAGS) for clone in self.clones]

    def is_over(self) -> bool:
        return len(self.acknowledged) >= self.changes

    def commit(self) -> None:
        git(self.person, "add", "-A")
        subprocess.run(["git", "-C", str(self.person), "commit", "-qm", "Edit"], capture_output=True, check=False)

    def exchange(self) -> None:
        """The person uses plain git, and commits a conflict with its markers."""
        for command in [["pull", "-q", "--no-rebase", "--no-edit"], ["push", "-q"]]:
            subprocess.run(["git", "-C", str(self.person), *command], capture_output=True, check=False)
            self.commit()

    def write(self, place: int) -> None:
        """Place 2 is the person's."""
        chance = random.Random(f"{self.seed} {place}")
        serial = place
        while not self.is_over():
            serial += 3
            word = f"w{serial}x"
            arguments = change(chance, word)
            try:
                if place == 2:
                    self.write_in_checkout(arguments)
                else:
                    client = Client(self.servers[place].port, self.token)
                    client.call("ingest", **arguments)
                    client.close()
                self.acknowledged.append(word)
            except Refused as refusal:
                self.counts[f"refused: {re.sub(r'[0-9]+', 'N', str(refusal))[:70]}"] += 1
            except OSError:
                self.counts["not answered"] += 1
            if place == 2 and chance.random() < 0.3:
                self.exchange()
            time.sleep(chance.random() * 0.4)

    def write_in_checkout(self, arguments: dict[str, Any]) -> None:
        flags = [f"--{name}" if value is True else f"--{name}={value}" for name, value in arguments.items()]
        answer = wikic(self.person, "ingest", *flags)
        if "error" in answer:
            raise Refused(answer["error"])
        self.commit()

    def break_things(self) -> None:
        chance, away = random.Random(self.seed), self.remote.with_suffix(".away")
        while not self.is_over():
            time.sleep(chance.random() * 3)
            if chance.random() < 0.6:
                place = chance.randrange(2)
                self.servers[place].kill(with_children=chance.random() < 0.5)
                self.servers[place] = Shared(self.clones[place], self.tokens, FLAGS)
                self.counts["kills"] += 1
            elif away.exists():
                away.rename(self.remote)
            else:
                self.remote.rename(away)
                self.counts["outages"] += 1
        if away.exists():
            away.rename(self.remote)

    def settle(self) -> None:
        start = time.monotonic()
        trees = [self.person, *self.clones]
        while len({git(tree, "rev-parse", "HEAD") + git(tree, "status", "--porcelain") for tree in trees}) > 1:
            statuses = [Client(server.port, self.token).send("GET /status") for server in self.servers]
            assert time.monotonic() - start < 90, f"they do not agree: {statuses}"
            self.clear_remote_locks()
            self.exchange()
            time.sleep(0.5)

    def clear_remote_locks(self) -> None:
        """A remote on this disk is written by the killed git itself. A real one would outlive its client."""
        for lock in [*self.remote.glob("*.lock"), *self.remote.glob("refs/**/*.lock")]:
            if lock.exists() and time.time() - lock.stat().st_mtime > 5:
                lock.unlink()
                self.counts["locks left in the remote"] += 1


def change(chance: random.Random, word: str) -> dict[str, Any]:
    """No change takes a word away, so each must be there at the end. Many meet on one line, page or name."""
    number = chance.randrange(PAGES)
    page, cite, content = f"concepts/p{number}", f"app.py#job{number}", f"It is {word}."
    changes: list[dict[str, Any]] = [
        {"action": "append", "page": page, "content": f"- {content}"},
        {"action": "append", "page": page, "content": f"{content}[^1]\n\n[^1]: {cite}"},
        {"action": "append", "page": f"people/n{chance.randrange(40)}", "content": content, "force": True},
        {"action": "remember", "content": content, "cite": cite, "force": True},
        {"action": "edit", "page": page, "old": " end.", "content": f" {word} end."},
        {"action": "add", "title": f"Minutes {chance.randrange(20)}", "content": content},
    ]
    return chance.choice(changes)


def files(tree: Path) -> dict[Path, bytes]:
    paths = [path.relative_to(tree) for path in tree.rglob("*") if path.is_file()]
    return {path: (tree / path).read_bytes() for path in paths if not {".git", ".wikic"} & set(path.parts)}


def main() -> None:
    changes, seed = [*map(int, sys.argv[1:]), *[500, 1][len(sys.argv) - 1 :]]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HOME=scratch, WIKIC_CACHE_DIR=f"{scratch}/cache", GIT_CONFIG_NOSYSTEM="1")
        trial = Trial(Path(scratch), changes, seed)
        try:
            writers = [threading.Thread(target=trial.write, args=(place,)) for place in range(3)]
            for writer in writers:
                writer.start()
            trial.break_things()
            for writer in writers:
                writer.join()
            trial.settle()
        finally:
            trial.changes = 0
            for server in trial.servers:
                server.stop()
        wiki = files(trial.person)
        differing = sum(files(clone) != wiki for clone in trial.clones)
        # An index repeats a page's first sentence, and the log its headings.
        pages = [text for path, text in wiki.items() if path.name not in ("index.md", "log.md")]
        lost = set(trial.acknowledged) - set(WORD.findall(b"".join(pages).decode()))
        findings = Counter(it["rule"] for it in wikic(trial.person, "lint")["findings"] if it["severity"] == "error")
        merges = len(git(trial.person, "rev-list", "--merges", "HEAD").split())
        print(f"{len(trial.acknowledged)} changes acknowledged, {merges} merges, {dict(trial.counts)}")
        print(f"{differing} clones differ, {len(lost)} words lost {sorted(lost)}; lint's errors: {dict(findings)}")
        assert not differing and not lost


main()
