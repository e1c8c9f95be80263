"""The GPU path. Its binding and padding also run on the CPU; only the tests marked `gpu` need CUDA."""

import json
import random
from pathlib import Path

import onnx
import pytest

from slotstream.bundle import find_bundles, open_bundle
from slotstream.inference.engine import Engine
from slotstream.inference.packing import bucket
from slotstream.turn import Hypothesis, Turn
from tests.bundles import TRAVEL, assert_alike, random_turn, untrained_bundle

CASES = Path(__file__).parents[2] / "benchmarks/phrasing"


@pytest.fixture(scope="module")
def travel(tmp_path_factory):
    return untrained_bundle(tmp_path_factory.mktemp("models") / "travel", TRAVEL, restless=True)


@pytest.fixture(params=list(find_bundles()))
def on_cuda(request):
    engine = Engine(open_bundle(request.param), "auto")
    if engine.device != "cuda":
        pytest.skip(engine.device_reason)
    return engine


def test_buckets_are_few_and_pad_by_less_than_half():
    assert sorted({bucket(size) for size in range(1, 25)}) == [1, 2, 3, 4, 6, 8, 12, 16, 24]
    assert all(size <= bucket(size) < 1.5 * size for size in range(1, 5000))


def test_bound_and_padded_runs_give_the_same_memories(travel):
    plain, bound = (Engine(open_bundle(travel), "cpu") for _ in range(2))
    bound._runtime.accelerated = True
    rng = random.Random(0)
    dialogues = [[random_turn(rng) for _ in range(rng.randint(1, 3))] for _ in range(21)]
    for expected, memories in zip(plain.track(dialogues), bound.track(dialogues), strict=True):
        assert_alike(expected[-1], memories[-1])
    turn = plain.prepare(Turn((Hypothesis("to york at five"),), "where to"))
    assert_alike(bound.draft().update(expected[-1], turn), plain.step([(expected[-1], turn)])[0])


def test_graphs_hold_no_shape_arithmetic_or_control_flow(travel):
    """ONNX Runtime keeps such nodes on the CPU."""
    graphs = [path for folder in (travel, *find_bundles().values()) for path in folder.glob("*.onnx")]
    used = {node.op_type for path in graphs for node in onnx.load(path).graph.node}
    assert "LSTM" in used
    assert used.isdisjoint({"Shape", "Size", "NonZero", "Range", "Loop", "If", "Scan"})


@pytest.mark.gpu
def test_cuda_gives_the_cpus_states(on_cuda):
    lines = (
        CASES / ("multiwoz.jsonl" if on_cuda.bundle.name == "multiwoz" else "restaurant.jsonl")
    ).read_text()
    cases = [json.loads(line)["turns"] for line in lines.splitlines()]
    dialogues = [[Turn((Hypothesis(t["user"]),), t.get("system", "")) for t in turns] for turns in cases]
    on_cuda.warm_up()
    expected = Engine(on_cuda.bundle, "cpu").track(dialogues)
    for wanted, memories in zip(expected, on_cuda.track(dialogues), strict=True):
        assert [memory.state() for memory in memories] == [memory.state() for memory in wanted]


@pytest.mark.gpu
def test_no_node_falls_back_to_the_cpu(on_cuda):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    for path in on_cuda.bundle.folder.glob("*.onnx"):
        session = onnxruntime.InferenceSession(path, options, providers=["CUDAExecutionProvider"])
        assert session.get_providers()[0] == "CUDAExecutionProvider"
