"""The network as the graphs that the engine runs, and how each is written to ONNX."""

import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from slotstream_training.networks.reading import PackedTurns
from slotstream_training.networks.sources import History, kept
from slotstream_training.networks.tracker import TrackerNetwork

_DYNAMIC = {
    "rows": {0: "steps", 1: "lanes"},
    "encoded": {0: "steps", 1: "lanes"},
    "carry": {1: "lanes"},
    "words": {0: "turns", 1: "utterances", 2: "length"},
    "doubts": {0: "turns", 1: "hypotheses"},
    **{name: {0: "turns", 1: "mentions"} for name in ("spans", "kinds", "mention_doubts")},
    **{name: {0: "turns", 2: "mentions"} for name in ("eligible", "held")},
    **{name: {0: "turns"} for name in ("summary", *History._fields)},
}
# The next state's tensors follow these.
OUTPUTS = ["sources", "kept", "intents"]


class _Graph(nn.Module):
    def __init__(self, network: TrackerNetwork) -> None:
        super().__init__()
        self.network = network
        self.eval()


class EncoderGraph(_Graph):
    def forward(self, rows: Tensor, carry: Tensor) -> tuple[Tensor, Tensor]:
        encoded, carry = self.network.encoder(rows, carry, self.network.slot_vectors())
        return encoded, carry


class TaggerGraph(_Graph):
    def forward(self, rows: Tensor, encoded: Tensor) -> Tensor:
        network = self.network
        assert network.tagger is not None
        tags: Tensor = network.tagger(network.reader.in_context(rows, encoded), network.slot_vectors())
        return tags


class TrackerGraph(_Graph):
    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        *packed, encoded, summary, held, energy, turn_state, slot_state = inputs
        network, slots = self.network, self.network.slot_vectors()
        reading = network.reader(PackedTurns(*packed), network.reader.in_context(packed[0], encoded), slots)
        history = History(turn_state.float(), slot_state.float())
        sources, logits, history = network.step(reading, summary, held, history, slots, energy)
        intents = logits.sigmoid()
        if network.domain.methods:
            requests = network.domain.requestable
            intents = torch.cat([intents[:, :requests], logits[:, requests:-1].softmax(-1)], -1)
        return (
            sources,
            kept(sources, summary, held, network.domain),
            intents,
            *(state.half() for state in history),
        )


def write_graph(graph: nn.Module, inputs: dict[str, Tensor], outputs: list[str], path: Path) -> None:
    with warnings.catch_warnings():
        # Of the tracing exporter's deprecation and its doubts about shapes, which `check` settles. The newer
        # exporter fixes an LSTM's length.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            graph,
            tuple(inputs.values()),
            path,
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: _DYNAMIC[name] for name in inputs if name in _DYNAMIC},
            opset_version=17,
            dynamo=False,
        )
    onnx.save(_without_shape_arithmetic(onnx.load(path)), path)


def _without_shape_arithmetic(model: onnx.ModelProto) -> onnx.ModelProto:
    """torch builds an LSTM's zero state from the input's shape, which CUDA would leave to the CPU.

    Zero is ONNX's default, so those inputs go, and with them the nodes that only served them.
    """
    made_by = {output: node.op_type for node in model.graph.node for output in node.output}
    needed = {output.name for output in model.graph.output}
    for node in reversed(list(model.graph.node)):
        if node.op_type == "LSTM" and made_by[node.input[-1]] in ("ConstantOfShape", "Expand"):
            del node.input[4:]
        if needed.isdisjoint(node.output):
            model.graph.node.remove(node)
        else:
            needed.update(node.input)
    return model
