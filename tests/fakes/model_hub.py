"""The parts of the Hugging Face hub that serve a model's files, and a tiny model to serve."""

import hashlib
import json

import numpy as np
from gguf.vocab import bytes_to_unicode
from safetensors.numpy import save

from tests.fakes.http import Response, Server

WIDTH = 64


def tiny_llama(model_type="llama"):
    """Random weights, which llama.cpp can really load and run."""
    tokens = ["<|endoftext|>", *bytes_to_unicode().values(), "th"]
    shapes = {"embed_tokens": (len(tokens), WIDTH), "norm": (WIDTH,)}
    for name in ("input_layernorm", "post_attention_layernorm"):
        shapes[f"layers.0.{name}"] = (WIDTH,)
    for name in [*(f"self_attn.{part}" for part in "qkvo"), "mlp.gate", "mlp.up", "mlp.down"]:
        shapes[f"layers.0.{name}_proj"] = (WIDTH, WIDTH)
    random = np.random.default_rng(1)
    weights = {f"model.{n}.weight": random.normal(size=s).astype("f2") for n, s in shapes.items()}
    # Only letters have any weight, so that what it writes is valid text that never ends.
    weights["model.embed_tokens.weight"][[not (t.isascii() and t.isalpha()) for t in tokens]] *= (
        0.01
    )
    config = {
        "model_type": model_type,
        "vocab_size": len(tokens),
        "hidden_size": WIDTH,
        "intermediate_size": WIDTH,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
        "max_position_embeddings": 4096,
        "rms_norm_eps": 1e-5,
        "bos_token_id": 0,
        "eos_token_id": 0,
    }
    tokenizer = {
        "model": {"vocab": {token: n for n, token in enumerate(tokens)}, "merges": ["t h"]},
        "added_tokens": [{"id": 0, "content": tokens[0], "special": True}],
        "pre_tokenizer": {"type": "ByteLevel"},
    }
    return {
        "config.json": json.dumps(config).encode(),
        "tokenizer.json": json.dumps(tokenizer).encode(),
        "model.safetensors": save(weights),
    }


class ModelHub(Server):
    """`spoil` may change what is sent of the weights: it gets their bytes, and returns a body."""

    def __init__(self):
        super().__init__()
        self.repositories = {}
        self.spoil = None
        self.claimed_size = None
        self.ranges = True

    @property
    def downloads(self):
        """The Range header of each request for weights."""
        asked = [r for r in self.requests if r.path.endswith((".safetensors", ".gguf"))]
        return [request.headers.get("Range") for request in asked if request.method == "GET"]

    def handle(self, request):
        repository, _, name = request.path.removeprefix("/api/models").partition("/resolve/main/")
        files = self.repositories.get(repository := repository.strip("/"))
        if files is None:
            return Response({"error": "Repository not found"}, 401)
        if not name:
            return {"id": repository, "siblings": [{"rfilename": name} for name in files]}
        data, weights = files[name], not name.endswith(".json")
        headers = {"ETag": f'"{hashlib.sha256(data).hexdigest()}"', "X-Repo-Commit": "0" * 40}
        if request.method == "HEAD":
            size = self.claimed_size if weights and self.claimed_size else len(data)
            return Response(headers=headers | {"Content-Length": size})
        asked = self.ranges and request.headers.get("Range")
        data = data[int(asked[6:-1]) :] if asked else data
        body = self.spoil(data) if weights and self.spoil else data
        return Response(body, 206 if asked else 200, headers)
