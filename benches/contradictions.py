"""How many contradictions does lint find in a public wiki, and how many planted ones reach a writer?

    python benches/contradictions.py CLONE REPO [--sample] [--saves] [--plants FILE]

REPO is one of those in contradictions.jsonl, and CLONE a git clone of it. Each planted statement (model-written)
contradicts one of the wiki's own, and goes on another page, chosen at random. --sample prints up to 30 findings
to be judged. --saves also sends each statement through `ingest append`, whose reply names close statements.
--plants takes other planted statements, in the form of contradictions.jsonl.
"""

from __future__ import annotations

import argparse
import random
import re
import tempfile
from pathlib import Path

from common import WIKIC, Server, checkout, json_lines, wikic

COMMITS = {
    "hornof/llm-wiki": "b43b7ce8fb7a10cbb3a2a55054afb2859413c195",
    "jakubvokoun/llm-wiki": "fb7f1cf423655a96d5f52d8ae18048c836a4fdfd",
    "reruno/kueue-llm-wiki": "b45cd3fb1006690a3cedf20e1015aa04b38f1ed3",
    "vietbui1999ru/llm-wiki": "7639deb149e0f784b624565a5a0c3d6c697f9812",
}
Place = tuple[str, int]


def findings(root: Path) -> list[tuple[Place, Place]]:
    pairs = []
    for finding in wikic(root, "lint", "--rule", "possible-contradiction")["findings"]:
        other = re.search(r"may contradict (.+):(\d+): review", finding["message"])
        assert other
        pairs.append(((finding["path"], finding["line"]), (other[1], int(other[2]))))
    return pairs


def line_at(root: Path, place: Place) -> str:
    return (root / place[0]).read_text().split("\n")[place[1] - 1]


def plain(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


def reviews(root: Path) -> list[tuple[str, str]]:
    """Takes and finishes every review of new statements. Each statement, with the older ones beside it."""
    server = Server([WIKIC, "--root", ".", "serve"], root)
    shown: list[tuple[str, str]] = []
    tasks = characters = 0
    while "New:\n" in (text := server.call("ingest", action="task", task="review:new-statements", budget=4000)):
        for piece in text.split("New:\n")[1:]:
            new, _, older = piece.partition("\nOlder:\n")
            shown.append((plain(new), plain(older)))
        tasks, characters = tasks + 1, characters + len(text)
        server.call("ingest", action="finish", task=text.split()[2])
    server.close()
    print(f"{len(shown)} statements were reviewed, in {tasks} tasks of {characters:,} characters")
    return shown


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("repo", choices=COMMITS)
    parser.add_argument("--sample", action="store_true")
    parser.add_argument("--saves", action="store_true")
    parser.add_argument("--plants", type=Path, default=Path(__file__).with_suffix(".jsonl"))
    arguments = parser.parse_args()
    cases = [case for case in json_lines(arguments.plants) if case["repo"] == arguments.repo]
    chance = random.Random(1)
    with tempfile.TemporaryDirectory() as folder:
        root = checkout(arguments.clone, COMMITS[arguments.repo], Path(folder) / "wiki")
        # Only pages are compared, and one of the wikis has thousands of documents.
        (root / ".wikicignore").write_text("raw/\n")
        found = findings(root)
        print(f"{len(found)} findings")
        print("Of its last five commits: ", end="")
        reviews(root)
        for pair in chance.sample(found, min(30, len(found))) if arguments.sample else []:
            print("\n".join(f"  {path}:{number} {line_at(root, (path, number))[:700]}" for path, number in pair), "\n")

        pages = sorted({case["page"] for case in cases})
        chance.seed(2)
        for case in cases:
            case["host"] = chance.choice([page for page in pages if page != case["page"]])
        in_reply = set()
        for number, case in enumerate(cases if arguments.saves else []):
            reply = wikic(root, "ingest", "append", case["host"], "--dry-run", "--content", case["planted"])
            if case["words"].lower() in reply["text"].lower():
                in_reply.add(number)

        for case in cases:
            with (root / case["host"]).open("a") as page:
                page.write(f"\n\n{case['planted']}\n")
        lines = {line_at(root, place) for pair in findings(root) for place in pair}
        in_lint = {number for number, case in enumerate(cases) if case["planted"] in lines}
        print("After planting: ", end="")
        shown = reviews(root)
        in_review = in_lint | {
            number
            for number, case in enumerate(cases)
            if any(plain(case["planted"]) in new and plain(case["words"]) in older for new, older in shown)
        }
        print(f"lint findings: {len(in_lint)} of {len(cases)}")
        for kind in ["value", "negation", "word"]:
            own = {number for number, case in enumerate(cases) if case["kind"] == kind}
            print(f"{kind}: {len(own & in_review)} of {len(own)} are review tasks")
        print(f"review tasks: {len(in_review)} of {len(cases)}; missed {sorted(set(range(len(cases))) - in_review)}")
        if arguments.saves:
            print(f"shown in the save's reply: {len(in_reply)}; in either: {len(in_reply | in_review)}")


if __name__ == "__main__":
    main()
