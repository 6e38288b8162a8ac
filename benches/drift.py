"""Measures `doc-drift` on 130 real repositories.

Usage: drift.py CLONES SCRATCH [precision] [recall] [--set tuning|held-out] [--repo NAME] [--unlabelled FILE]
CLONES holds a full clone of each repository under its own name.

Precision: a sample of the findings at each pinned commit, against the labels of drift-findings.jsonl. One that has no
label is printed with its line. Recall: whether a dead name is found just before the commit that mended it, for the cases
of drift-mended.jsonl, which drift_cases.py found. All labels are a model's.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import re
import subprocess
from pathlib import Path
from typing import Any

from common import checkout, git, json_lines, wikic

SETS = {
    "tuning": {
        "go-chi/chi": "735ae2b87f8c",
        "vitest-dev/vitest": "c3ba16b35847",
        "pallets/flask": "2ac89889f4cc",
        "gin-gonic/gin": "dcaa4296d111",
        "tokio-rs/axum": "3d78036dcac2",
        "rack/rack": "8bf4eb078498",
        "locustio/locust": "407343d0f5ab",
        "nolar/kopf": "60d02aefb11c",
        "lark-parser/lark": "9bae96161b45",
        "docker/docker-py": "afc6d1ee308e",
        "expressjs/express": "a3714473feb3",
        "colinhacks/zod": "e516c3baf226",
        "google/gson": "9835b6f90192",
        "Seldaek/monolog": "57eb10283421",
        "libuv/libuv": "6179e7af8741",
        "DapperLib/Dapper": "6d48ef664acc",
        "pallets/click": "2c8cd3ac958a",
        "projectmesa/mesa": "a320b79c70fd",
        "beeware/briefcase": "0b5b31f189d3",
        "huggingface/smolagents": "e3a5b8994b30",
        "spf13/cobra": "adbc8813901b",
        "BurntSushi/ripgrep": "3fce3b5bb023",
        "fastify/fastify": "83e69762aff0",
        "lostisland/faraday": "59334e0e9b19",
        "guzzle/guzzle": "2779e868a002",
        "square/moshi": "889013ec2edb",
        "Textualize/rich": "42899d8a0a96",
        "pypa/pipx": "9bb766c055d4",
        "pinojs/pino": "b394c2c16ac6",
        "scrapy/scrapy": "11079cb1c85b",
        "encode/starlette": "cb8f84f5284d",
        "python-poetry/poetry": "f46702336862",
        "sidekiq/sidekiq": "1bb4aa06e5aa",
        "mochajs/mocha": "e6b9ee773481",
        "junegunn/fzf": "956562daaa82",
        "tox-dev/tox": "ccb12fc2e1bb",
        "rust-lang/mdBook": "641d06abe7d1",
        "celery/celery": "5dc781f0bd5f",
        "gofiber/fiber": "c344047e1028",
        "winstonjs/winston": "4b963a9f5b1e",
        "sinatra/sinatra": "cb22afd7902b",
        "tj/commander.js": "ba6d13ddb424",
        "sharkdp/bat": "2ba8db9c14e5",
        "mkdocs/mkdocs": "2862536793b3",
        "rq/rq": "aa666a8a60db",
        "axios/axios": "23a25af0688d",
        "urfave/cli": "1305a08200f7",
        "cookiecutter/cookiecutter": "c88fbe921c97",
        "openai/openai-agents-python": "7f7a44f8dc06",
        "OpenFeign/feign": "4b7c1eb51c00",
        "aio-libs/aiohttp": "495e778360d1",
        "python-attrs/attrs": "c1dc5dcba16e",
        "puma/puma": "ff2e2126ee2f",
        "nodejs/undici": "7eb7c8ec8f23",
        "jesseduffield/lazygit": "ea9163954698",
        "casey/just": "4f41f609278e",
        "yargs/yargs": "2a4378bdc2ea",
        "tornadoweb/tornado": "e530031405e2",
        "composer/composer": "eba7baa59eb1",
        "restic/restic": "a80be1478a4c",
        "falconry/falcon": "ce0a35b8fd02",
        "benoitc/gunicorn": "65ac1a3a4c0a",
        "sindresorhus/got": "d00d845a0b43",
        "reduxjs/redux-toolkit": "74200d87c27c",
        "go-task/task": "b250872d9aeb",
        "golang-migrate/migrate": "18966c755f83",
        "helix-editor/helix": "079a789e8cb0",
        "ruby-grape/grape": "eb03d4ad982d",
        "square/okhttp": "1682d9bac8c0",
        "thephpleague/commonmark": "8c812a3cd319",
        "cekit/cekit": "394214686447",
        "honojs/hono": "28a9c128912d",
        "jhy/jsoup": "46b620860af9",
        "markedjs/marked": "681373ccc058",
        "mobxjs/mobx": "01211a698b64",
        "pmndrs/jotai": "1fae77247ae7",
        "trpc/trpc": "340811ba5320",
        "etcd-io/bbolt": "4e65d8fd8c1f",
        "encode/httpx": "ae1b9f66238f",
        "miniflux/v2": "106cdd09e155",
        "lobsters/lobsters": "57268d762e1c",
        "healthchecks/healthchecks": "29b5ec251059",
        "huggingface/chat-ui": "c100c162fcc3",
        "repobee/repobee": "6c0dc9e2766e",
        "psf/requests": "1f6589ec3a1e",
        "tafia/calamine": "263762c8e98e",
        "tokio-rs/tokio": "ea91b33ca57f",
        "pytest-dev/pytest": "df87db7b0462",
        "agronholm/apscheduler": "f2337f7aa675",
        "Pylons/webob": "98770ea92399",
        "pydoit/doit": "1f9cbbce78a9",
        "lektor/lektor": "6bad66f81ee3",
        "thp/urlwatch": "694a2581f38b",
        "pypa/twine": "f536ac5d0c77",
        "jupyter-server/jupyter_server": "9a4d6eea2b16",
        "elastic/rally": "cfe358592e61",
        "osbuild/osbuild": "f6b23dbc90c0",
        "marcelotduarte/cx_Freeze": "cf52c327ba20",
        "glotzerlab/signac": "298918eff500",
        "collective/icalendar": "851cb4775868",
        "executablebooks/MyST-Parser": "4ec4cf86c2ba",
        "reagento/dishka": "09e354d40b80",
        "flyingcircusio/batou": "e47553983b6d",
        "ultrabug/py3status": "f5fc8184b5d1",
        "dask/dask-jobqueue": "49db60adfe1e",
        "deschler/django-modeltranslation": "d9bdffa6108e",
        "joerick/pyinstrument": "e473fdea89d9",
        "google/yapf": "120050952960",
        "ansible/ansible-builder": "6945dc69858b",
        "lepture/mistune": "b5dd9949baf3",
        "psf/black": "8947c48ef207",
        "marshmallow-code/marshmallow": "341b927f2192",
        "ajv-validator/ajv": "82735a15826a",
        "avajs/ava": "fe3128673adf",
        "go-delve/delve": "3b77598674c2",
        "PyO3/pyo3": "34f08c32dec2",
        "activeadmin/activeadmin": "c8e93a8edbb2",
        "doctrine/dbal": "afcd62473459",
        "catchorg/Catch2": "a6ee7e20cd40",
        "App-vNext/Polly": "173d6d1d2e28",
    },
    # No rule was written or changed with a finding or a miss of these in view.
    "held-out": {
        "rust-lang/rustup": "0878429a3d08",
        "shrinerb/shrine": "fd4d718fdc2a",
        "twigphp/Twig": "f3db1d1a0c5c",
        "knex/knex": "e25d54bcb707",
        "goreleaser/goreleaser": "cd616d2c080b",
        "pallets/werkzeug": "1b00618e787f",
        "pypa/hatch": "ed8e30bebf98",
        "jdbi/jdbi": "5dff7084d112",
        "FluentValidation/FluentValidation": "ea299fe59719",
        "CLIUtils/CLI11": "c1cfe00d2f3d",
    },
}
MEASURES = ["precision", "recall"]
SAMPLE_SIZE = 100
HERE = Path(__file__).parent


def findings_at(clone: Path, commit: str, scratch: Path, path: str = ".") -> list[dict[str, Any]]:
    root = checkout(clone, commit, scratch / clone.name)
    # A clone that lacks a large file still checks out all the others.
    subprocess.run(["git", "-C", str(root), "checkout", "-q", "-f", commit], capture_output=True, check=False)
    # The folder of a submodule outlives a checkout.
    git(root, "clean", "-ffdxq")
    found: list[dict[str, Any]] = wikic(root, "lint", path, "--rule", "doc-drift")["findings"]
    return [{**finding, "repo": clone.name, "name": subject(finding["message"])} for finding in found]


def subject(message: str) -> str:
    """The start of a message, which names the dead thing and not its successor."""
    return re.split(r" was | moved | in git:", message)[0].strip("`")


def key(finding: dict[str, Any]) -> str:
    return "{repo} {path}:{line} {name}".format(**finding)


def precision(commits: dict[Path, str], scratch: Path, unlabelled: Path | None) -> None:
    """Takes turns between the repositories, so that none with many findings fills the sample."""
    turns: list[tuple[int, str, dict[str, Any]]] = []
    for clone, commit in commits.items():
        found = findings_at(clone, commit, scratch)
        print(f"{clone.name}: {len(found)} findings")
        found.sort(key=lambda finding: hashlib.sha256(key(finding).encode()).digest())
        turns += [(turn, key(finding), finding) for turn, finding in enumerate(found)]
    sample = sorted((finding for _, _, finding in sorted(turns)[:SAMPLE_SIZE]), key=key)
    labels = {key(row): row["is_real"] for row in json_lines(HERE / "drift-findings.jsonl")}
    for finding in sample:
        if not labels.get(key(finding)):
            lines = (scratch / finding["repo"] / finding["path"]).read_text(errors="replace").split("\n")
            print("FALSE" if key(finding) in labels else "NO LABEL", key(finding), "|", finding["message"])
            text = lines[finding["line"] - 1].strip()[:240]
            print("   ", text)
            if unlabelled and key(finding) not in labels:
                with unlabelled.open("a") as file:
                    print(json.dumps({**finding, "text": text, "checkout": str(scratch / finding["repo"])}), file=file)
    print(f"precision: {sum(labels.get(key(finding), False) for finding in sample)} of {len(sample)}")


def recall(commits: dict[Path, str], scratch: Path) -> None:
    cases = [case for case in json_lines(HERE / "drift-mended.jsonl") if case["is_real"]]
    found = total = 0
    for clone in commits:
        for case in (case for case in cases if case["repo"] == clone.name):
            reported = findings_at(clone, case["commit"] + "^", scratch, case["path"])
            total += 1
            if any(case["name"] in finding["name"] for finding in reported):
                found += 1
            else:
                print("MISSED {repo} {commit} {path} {name}".format(**case))
    print(f"recall: {found} of {total}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("measures", nargs="*", default=MEASURES)
    parser.add_argument("--set", choices=list(SETS))
    parser.add_argument("--repo", action="append", help="only this one; may be repeated")
    parser.add_argument("--unlabelled", type=Path, help="add the findings that lack a label to this file")
    arguments = parser.parse_args()
    if not set(arguments.measures) <= set(MEASURES):
        parser.error(f"the measures are {' and '.join(MEASURES)}")
    for name in [arguments.set] if arguments.set else SETS:
        print(f"# {name}")
        commits = {arguments.clones / Path(repo).name: commit for repo, commit in SETS[name].items()}
        if arguments.repo:
            commits = {clone: commit for clone, commit in commits.items() if clone.name in arguments.repo}
        if "precision" in arguments.measures:
            precision(commits, arguments.scratch, arguments.unlabelled)
        if "recall" in arguments.measures:
            recall(commits, arguments.scratch)


if __name__ == "__main__":
    main()
