"""Has the real Claude Code follow the skill `write-wiki` in the working directory, up to its first task.

It does so once with the skill from `wikic install`, and once with that of the plugin in the folder that is named.
"""

import re
import subprocess
import sys

from scripted_model import Call, received, start

STEPS = "A task says what to write and how to save it"
SYNCED = "is up to date with"
TASK = re.compile(r"# Task (explain:[^@]+)@")


def script(request: str) -> Call | None:
    """Each call is made only once what the step before it should bring has arrived."""
    listed = re.search(r"((?:wikic:)?write-wiki): Write or refresh the whole wiki", request)
    ingest = re.search(r'"name": ?"(mcp__\w*ingest)"', request)
    if not listed or not ingest or TASK.search(request) or len(received) >= 12:
        return None
    if STEPS not in request:
        return Call("Skill", {"skill": listed[1]})
    if SYNCED not in request:
        return Call(ingest[1], {"action": "sync"})
    return Call(ingest[1], {"action": "task", "budget": 7000})


def check(origin: str, arguments: list[str], environment: dict[str, str]) -> None:
    received.clear()
    command = ["claude", "-p", "Write the wiki.", *arguments]
    done = subprocess.run(command, env=environment, input="", capture_output=True, text=True, timeout=180, check=False)
    task = TASK.search("".join(received))
    results = re.findall(r'"tool_result".{0,300}', received[-1]) if received else []
    assert task, (origin, done.stdout[-900:], done.stderr[-900:], results)
    print(f"Claude Code listed the skill from {origin}, and received {task[1]}", flush=True)


def main() -> None:
    environment = start(script)
    # The flags stand for the user's approval of `ingest`, which writes, and so is never allowed beforehand.
    check("the plugin", ["--plugin-dir", sys.argv[1], "--allowedTools", "mcp__plugin_wikic_wikic__ingest"], environment)
    subprocess.run(["wikic", "install", "claude-code"], check=True, capture_output=True)
    check("install", ["--allowedTools", "mcp__wikic__ingest"], environment)


main()
