"""Writes a trained network as a bundle, and checks that ONNX Runtime computes what torch does."""

import random
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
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
from slotstream_training.graphs import OUTPUTS, EncoderGraph, TaggerGraph, TrackerGraph, write_graph
from slotstream_training.networks.reading import PackedTurns
from slotstream_training.networks.tracker import TrackerNetwork

# The state is stored in half precision, whose steps are 0.002 up to this size, and grow beyond it.
TOLERANCE, FINE_UP_TO = 5e-3, 4.0


@dataclass(frozen=True)
class Graphs:
    """Any network, as a bundle holds it."""

    encoder: nn.Module
    # Takes every input that the engine has, in the order of `_example`, and uses what it likes.
    tracker: nn.Module
    tagger: nn.Module | None
    # The encoder's carry is [layers, lanes, width]; this is (layers, width).
    carry: tuple[int, int]
    # As in the manifest.
    state: dict[str, tuple[int, ...]]
    closed_values: dict[str, tuple[str, ...]]
    copies: bool
    capabilities: bundle.Capabilities = field(default_factory=bundle.Capabilities)
    other_files: dict[str, bytes] = field(default_factory=dict)

    @classmethod
    def of(cls, network: "TrackerNetwork | Graphs") -> "Graphs":
        if isinstance(network, Graphs):
            return network
        layers, _, width = network.cpu().blank_carry(1).shape
        return cls(
            EncoderGraph(network),
            TrackerGraph(network),
            TaggerGraph(network) if network.tagger else None,
            (layers, width),
            {name: tuple(state.shape[1:]) for name, state in network.blank_history(1)._asdict().items()},
            network.domain.closed_values,
            network.domain.copies,
        )

    @property
    def outputs(self) -> list[str]:
        return [*OUTPUTS, *(f"next_{name}" for name in self.state)]

    def encoder_inputs(self, rows: Tensor) -> dict[str, Tensor]:
        return {"rows": rows, "carry": torch.zeros(self.carry[0], rows.shape[1], self.carry[1])}


def export(
    network: TrackerNetwork | Graphs,
    schema: Schema,
    featuriser: Featuriser,
    vocabulary: Sequence[str],
    vectors: Path,
    folder: Path,
    training: Mapping[str, Any],
) -> None:
    graphs = Graphs.of(network)
    files = graphs.other_files | {
        bundle.SCHEMA: (schema.model_dump_json(indent=1, exclude_defaults=True) + "\n").encode(),
        bundle.VOCABULARY: ("\n".join(vocabulary) + "\n").encode(),
        vectors.name: vectors.read_bytes(),
    }
    with _draft_of(folder) as draft:
        _write_graphs(graphs, _example(graphs, schema, featuriser, turns=3, length=6, hypotheses=2), draft)
        for name, content in files.items():
            (draft / name).write_bytes(content)
        manifest = bundle.Manifest(
            files={path.name: bundle.checksum(path) for path in sorted(draft.iterdir())},
            vectors=vectors.name,
            state=graphs.state,
            closed_values=graphs.closed_values,
            copies=graphs.copies,
            capabilities=graphs.capabilities,
            training=dict(training),
        )
        write_manifest(manifest, draft)
        check(graphs, featuriser, bundle.open_bundle(draft))


@contextmanager
def _draft_of(folder: Path) -> Iterator[Path]:
    """A bundle is built and checked beside `folder`, so a failure leaves an earlier one there whole."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as temporary:
        yield Path(temporary)
        folder.mkdir(exist_ok=True)
        for path in Path(temporary).iterdir():
            path.replace(folder / path.name)


def _write_graphs(graphs: Graphs, inputs: dict[str, Tensor], folder: Path) -> None:
    words = graphs.encoder_inputs(inputs["rows"])
    write_graph(graphs.encoder, words, ["encoded", "next_carry"], folder / bundle.ENCODER)
    write_graph(graphs.tracker, inputs, graphs.outputs, folder / bundle.TRACKER)
    if graphs.tagger:
        tagged = {name: inputs[name] for name in ("rows", "encoded")}
        write_graph(graphs.tagger, tagged, ["tags"], folder / bundle.TAGGER)


def write_manifest(manifest: bundle.Manifest, folder: Path) -> None:
    (folder / bundle.MANIFEST).write_bytes(
        msgspec.json.format(msgspec.json.encode(manifest), indent=1) + b"\n"
    )


@torch.no_grad()
def check(network: TrackerNetwork | Graphs, featuriser: Featuriser, exported: bundle.Bundle) -> None:
    """An exporter can bake in its example's shapes and still report success, so other shapes are tried."""
    graphs, runtime = Graphs.of(network), Runtime(exported, "cpu")
    for turns, length, hypotheses in (1, 0, 1), (1, 1, 1), (2, 17, 1), (9, 60, 4):
        inputs = _example(graphs, exported.schema, featuriser, turns, length, hypotheses)
        arrays = {name: tensor.numpy() for name, tensor in inputs.items()}
        arrays["encoded"] = runtime.encode_whole(arrays["rows"])
        got = runtime.track(arrays)
        expected = dict(zip(graphs.outputs, graphs.tracker(*inputs.values()), strict=True))
        if graphs.tagger:
            got["tags"] = runtime.tag(arrays["rows"], arrays["encoded"])
            expected["tags"] = graphs.tagger(inputs["rows"], inputs["encoded"])
        for name, wanted in expected.items():
            scale = (wanted.abs() / FINE_UP_TO).clamp(min=1).numpy()
            if not (gap := (np.abs(got[name] - wanted.numpy()) / scale).max()) <= TOLERANCE:
                raise BundleError(
                    f"ONNX and torch differ by {gap:.3g} in {name}, at {turns} turns of {length} words"
                )


@torch.no_grad()
def _example(
    graphs: Graphs, schema: Schema, featuriser: Featuriser, turns: int, length: int, hypotheses: int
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
        "encoded": graphs.encoder(*graphs.encoder_inputs(packed.rows).values())[0],
        "summary": noise(turns, len(schema.slots), SUMMARY).round(),
        "held": noise(*packed.eligible.shape) * packed.eligible,
        "energy": torch.ones(1),
        **{name: noise(turns, *shape).half() for name, shape in graphs.state.items()},
    }
