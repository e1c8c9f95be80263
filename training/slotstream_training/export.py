"""Writes a trained network as a bundle, and checks that ONNX Runtime computes what torch does."""

import random
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import onnx
import torch
from torch import Tensor, nn

from slotstream import bundle
from slotstream.errors import BundleError
from slotstream.inference.belief import SUMMARY
from slotstream.inference.features import Featuriser
from slotstream.inference.packing import pack
from slotstream.inference.runtime import Runtime
from slotstream.schema import Schema
from slotstream.turn import Hypothesis, Turn
from slotstream_training.networks.reading import PackedTurns
from slotstream_training.networks.sources import History, kept
from slotstream_training.networks.tracker import TrackerNetwork

# The state is stored in half precision, whose steps are 0.002 at the cell's limit.
TOLERANCE = 5e-3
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
_OUTPUTS = ["sources", "kept", "intents", *(f"next_{name}" for name in History._fields)]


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


def export(
    network: TrackerNetwork,
    schema: Schema,
    featuriser: Featuriser,
    vocabulary: Sequence[str],
    vectors: Path,
    folder: Path,
    training: Mapping[str, Any],
) -> None:
    """The bundle is built and checked beside `folder`, so a failure leaves an earlier one there whole."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as temporary:
        draft = Path(temporary)
        _write_bundle(network.cpu().eval(), schema, featuriser, vocabulary, vectors, draft, training)
        check(network, featuriser, bundle.open_bundle(draft))
        folder.mkdir(exist_ok=True)
        for path in draft.iterdir():
            path.replace(folder / path.name)


def _write_bundle(
    network: TrackerNetwork,
    schema: Schema,
    featuriser: Featuriser,
    vocabulary: Sequence[str],
    vectors: Path,
    folder: Path,
    training: Mapping[str, Any],
) -> None:
    inputs = _example(network, schema, featuriser, turns=3, length=6, hypotheses=2)
    words = {"rows": inputs["rows"], "carry": network.blank_carry(inputs["rows"].shape[1])}
    _write(EncoderGraph(network), words, ["encoded", "next_carry"], folder / bundle.ENCODER)
    _write(TrackerGraph(network), inputs, _OUTPUTS, folder / bundle.TRACKER)
    (folder / bundle.SCHEMA).write_text(
        schema.model_dump_json(indent=1, exclude_defaults=True) + "\n", "utf-8"
    )
    (folder / bundle.VOCABULARY).write_text("\n".join(vocabulary) + "\n", "utf-8")
    (folder / vectors.name).write_bytes(vectors.read_bytes())
    if network.tagger:
        _write(
            TaggerGraph(network),
            {n: inputs[n] for n in ("rows", "encoded")},
            ["tags"],
            folder / bundle.TAGGER,
        )
    manifest = bundle.Manifest(
        files={path.name: bundle.checksum(path) for path in sorted(folder.iterdir())},
        vectors=vectors.name,
        state={name: tuple(state.shape[1:]) for name, state in network.blank_history(1)._asdict().items()},
        closed_values=network.domain.closed_values,
        copies=network.domain.copies,
        training=dict(training),
    )
    write_manifest(manifest, folder)


def write_manifest(manifest: bundle.Manifest, folder: Path) -> None:
    (folder / bundle.MANIFEST).write_bytes(
        msgspec.json.format(msgspec.json.encode(manifest), indent=1) + b"\n"
    )


@torch.no_grad()
def check(network: TrackerNetwork, featuriser: Featuriser, exported: bundle.Bundle) -> None:
    """An exporter can bake in its example's shapes and still report success, so other shapes are tried."""
    runtime = Runtime(exported, "cpu")
    for turns, length, hypotheses in (1, 0, 1), (1, 1, 1), (2, 17, 1), (9, 60, 4):
        inputs = _example(network, exported.schema, featuriser, turns, length, hypotheses)
        arrays = {name: tensor.numpy() for name, tensor in inputs.items()}
        arrays["encoded"] = runtime.encode_whole(arrays["rows"])
        got = runtime.track(arrays)
        expected = dict(zip(_OUTPUTS, TrackerGraph(network)(*inputs.values()), strict=True))
        if network.tagger:
            got["tags"] = runtime.tag(arrays["rows"], arrays["encoded"])
            expected["tags"] = TaggerGraph(network)(inputs["rows"], inputs["encoded"])
        for name, wanted in expected.items():
            if not (gap := np.abs(got[name] - wanted.numpy()).max()) <= TOLERANCE:
                raise BundleError(
                    f"ONNX and torch differ by {gap:.3g} in {name}, at {turns} turns of {length} words"
                )


@torch.no_grad()
def _example(
    network: TrackerNetwork, schema: Schema, featuriser: Featuriser, turns: int, length: int, hypotheses: int
) -> dict[str, Tensor]:
    rng, generator = random.Random(turns), torch.Generator().manual_seed(turns)
    words = [value for slot in schema.slots.values() for value in slot.values[:20]] + [
        "4",
        "17:30",
        "no",
        "a",
    ] * 9

    def text() -> str:
        return " ".join(rng.choices(words, k=rng.randint(length // 2, length)))

    def noise(*shape: int) -> Tensor:
        return torch.rand(*shape, generator=generator)

    batch = [
        Turn(tuple(Hypothesis(text(), rng.random()) for _ in range(hypotheses)), text()) for _ in range(turns)
    ]
    arrays = pack([featuriser.prepare(turn, {}) for turn in batch], featuriser).arrays
    packed = PackedTurns(**{name: torch.from_numpy(array) for name, array in arrays.items()})
    return {
        **packed._asdict(),
        "encoded": EncoderGraph(network)(packed.rows, network.blank_carry(packed.rows.shape[1]))[0],
        "summary": noise(turns, len(schema.slots), SUMMARY).round(),
        "held": noise(*packed.eligible.shape) * packed.eligible,
        "energy": torch.ones(1),
        **{
            name: noise(*state.shape).half() for name, state in network.blank_history(turns)._asdict().items()
        },
    }


def _write(graph: nn.Module, inputs: dict[str, Tensor], outputs: list[str], path: Path) -> None:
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
