"""A local OpenAI-compatible endpoint for embeddings, to try wikic with a real model.

Usage: embedding_server.py PORT
A request's model is a BERT sentence transformer on Hugging Face, such as sentence-transformers/all-MiniLM-L6-v2.
It is run with numpy, since the multilingual model has no small runtime. benches/meaning.sh installs what it needs.
"""

from __future__ import annotations

import json
import sys
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import Any

import numpy
from huggingface_hub import hf_hub_download  # type: ignore[import-not-found,import-untyped,unused-ignore]
from safetensors.numpy import load_file  # type: ignore[import-not-found,import-untyped,unused-ignore]
from tokenizers import Tokenizer  # type: ignore[import-not-found,import-untyped,unused-ignore]

MAX_TOKENS = 256
Matrix = Any


class Bert:
    def __init__(self, name: str) -> None:
        self.config = json.loads(Path(hf_hub_download(name, "config.json")).read_text())
        self.weights = load_file(hf_hub_download(name, "model.safetensors"))
        self.tokenizer = Tokenizer.from_file(hf_hub_download(name, "tokenizer.json"))
        self.tokenizer.enable_truncation(MAX_TOKENS)
        self.tokenizer.no_padding()

    def embed(self, text: str) -> list[float]:
        """The mean of the tokens' vectors."""
        ids = self.tokenizer.encode(text).ids
        words, positions, types = (
            self.weights[f"embeddings.{kind}_embeddings.weight"] for kind in ("word", "position", "token_type")
        )
        hidden = self.norm("embeddings.LayerNorm", words[ids] + positions[: len(ids)] + types[0])
        for number in range(self.config["num_hidden_layers"]):
            layer = f"encoder.layer.{number}"
            attended = self.dense(f"{layer}.attention.output.dense", self.attend(layer, hidden))
            hidden = self.norm(f"{layer}.attention.output.LayerNorm", hidden + attended)
            inner = gelu(self.dense(f"{layer}.intermediate.dense", hidden))
            hidden = self.norm(f"{layer}.output.LayerNorm", hidden + self.dense(f"{layer}.output.dense", inner))
        return [float(number) for number in hidden.mean(axis=0)]

    def attend(self, layer: str, hidden: Matrix) -> Matrix:
        by_head = (len(hidden), self.config["num_attention_heads"], -1)
        query, key, value = (
            self.dense(f"{layer}.attention.self.{part}", hidden).reshape(by_head).transpose(1, 0, 2)
            for part in ("query", "key", "value")
        )
        scores = query @ key.transpose(0, 2, 1) / query.shape[-1] ** 0.5
        shares = numpy.exp(scores - scores.max(axis=-1, keepdims=True))
        return (shares @ value / shares.sum(axis=-1, keepdims=True)).transpose(1, 0, 2).reshape(hidden.shape)

    def dense(self, name: str, rows: Matrix) -> Matrix:
        return rows @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def norm(self, name: str, rows: Matrix) -> Matrix:
        spread = numpy.sqrt(rows.var(axis=-1, keepdims=True) + self.config["layer_norm_eps"])
        standard = (rows - rows.mean(axis=-1, keepdims=True)) / spread
        return standard * self.weights[f"{name}.weight"] + self.weights[f"{name}.bias"]


def gelu(rows: Matrix) -> Matrix:
    return 0.5 * rows * (1 + numpy.tanh(0.7978846 * rows * (1 + 0.044715 * rows * rows)))


@cache
def model_named(name: str) -> Bert:
    return Bert(name)


@cache
def embedding(name: str, text: str) -> list[float]:
    return model_named(name).embed(text)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        texts = enumerate(request["input"])
        data = [{"index": index, "embedding": embedding(request["model"], text)} for index, text in texts]
        body = json.dumps({"data": data}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *arguments: object) -> None:
        pass


if __name__ == "__main__":
    HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
