"""Runs `generate`, `ask` and the judge against llama.cpp. Usage: check_llama.py ROOT MODEL.gguf

A tiny model writes nonsense, so tasks may fail; what counts is that nothing false reaches the wiki.
"""

import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path
from typing import Any

root, model = Path(sys.argv[1]), sys.argv[2]
with socket.socket() as probe:
    probe.bind(("127.0.0.1", 0))
    port = probe.getsockname()[1]
settings = {
    "WIKIC_MODEL": "local",
    "LLAMA_CPP_BASE_URL": f"http://127.0.0.1:{port}/v1",
    "WIKIC_MAX_OUTPUT_TOKENS": "250",
}


def wikic(*arguments: str) -> dict[str, Any]:
    command = ["wikic", "--json", "--root", str(root), *arguments]
    done = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, check=False)
    answer: dict[str, Any] = json.loads(done.stdout)
    print(f"$ wikic {' '.join(arguments)}\n{answer['text'][:900]}\n", flush=True)
    # A tiny model may never stop, and `ask` rightly refuses half an answer.
    assert done.returncode < 2 or "the reply was cut off" in answer["text"]
    return answer


def is_ready() -> bool:
    try:
        return bool(urllib.request.urlopen(f"http://127.0.0.1:{port}/health").status == 200)
    except OSError:
        time.sleep(1)
        return False


start = ["llama-server", "-m", model, "--alias", "local", "--host", "127.0.0.1", "--port", str(port), "-c", "8192"]
with subprocess.Popen(start, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
    try:
        assert any(is_ready() for _ in range(120)), "llama-server did not start"
        questions = root.parent / "questions.jsonl"
        questions.write_text(json.dumps({"question": "when does the agent give up?", "relevant": ["agent/loop.py"]}))
        wikic("init")
        assert "used 0 tokens" not in wikic("ingest", "generate")["text"]
        wikic("ask", "when does the agent give up?", "--save")
        judged = wikic("eval", str(questions), "--judge")["judge"]
        assert judged["scores"] or judged["errors"]
        findings = wikic("lint")["findings"]
        assert not [
            it for it in findings if it["severity"] == "error" or "citation" in it["rule"] or "footnote" in it["rule"]
        ]
    finally:
        server.kill()
