"""Writes a trained network as a bundle, and checks that ONNX Runtime computes what torch does."""

import random
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch
from torch import Tensor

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

# The state is stored in half precision, whose steps are 0.002 at the cell's limit.
TOLERANCE = 5e-3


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
    write_graph(EncoderGraph(network), words, ["encoded", "next_carry"], folder / bundle.ENCODER)
    write_graph(TrackerGraph(network), inputs, OUTPUTS, folder / bundle.TRACKER)
    (folder / bundle.SCHEMA).write_text(
        schema.model_dump_json(indent=1, exclude_defaults=True) + "\n", "utf-8"
    )
    (folder / bundle.VOCABULARY).write_text("\n".join(vocabulary) + "\n", "utf-8")
    (folder / vectors.name).write_bytes(vectors.read_bytes())
    if network.tagger:
        write_graph(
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
        expected = dict(zip(OUTPUTS, TrackerGraph(network)(*inputs.values()), strict=True))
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
