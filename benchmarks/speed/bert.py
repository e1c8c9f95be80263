"""What a BERT-sized tracker spends on a turn: one int8 pass of BERT-base's layers. Needs the `train` extra."""

import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from benchmarks.speed.clock import median_ms, table
from slotstream.inference.runtime import open_session

LAYERS, WIDTH, HEADS, TOKENS = 12, 768, 12, 128


class Layer(nn.Module):
    """Random weights, which cost the same as trained ones."""

    def __init__(self) -> None:
        super().__init__()
        self.inputs, self.output = nn.Linear(WIDTH, 3 * WIDTH), nn.Linear(WIDTH, WIDTH)
        self.feed = nn.Sequential(nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH))
        self.norms = nn.ModuleList(nn.LayerNorm(WIDTH) for _ in range(2))

    def forward(self, tokens: Tensor) -> Tensor:
        query, key, value = self.inputs(tokens).reshape(TOKENS, 3, HEADS, -1).permute(1, 2, 0, 3)
        read = (query @ key.transpose(1, 2) / 8).softmax(-1) @ value
        tokens = self.norms[0](tokens + self.output(read.transpose(0, 1).reshape(1, TOKENS, WIDTH)))
        return self.norms[1](tokens + self.feed(tokens))


def report(corpora: object, seconds: float, folder: Path) -> None:
    from onnxruntime.quantization import quantize_dynamic

    tokens, full, small = torch.randn(1, TOKENS, WIDTH), folder / "bert.onnx", folder / "bert-int8.onnx"
    with warnings.catch_warnings(action="ignore"):
        network = nn.Sequential(*(Layer() for _ in range(LAYERS))).eval()
        torch.onnx.export(network, (tokens,), full, input_names=["tokens"], opset_version=17, dynamo=False)
    quantize_dynamic(full, small)
    session = open_session(small, cuda=False)
    cost = median_ms(lambda _: session.run(None, {"tokens": tokens.numpy()}), range(100), seconds)
    table("For scale", ["", "ms"], [[f"one int8 BERT-base pass over {TOKENS} tokens, one core", cost]])
