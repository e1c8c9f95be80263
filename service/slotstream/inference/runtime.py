"""A bundle's two graphs in ONNX Runtime, on the CPU or on CUDA."""

import ctypes
import os
import sys
from pathlib import Path
from typing import Any, Literal

import numpy as np

from slotstream.bundle import ENCODER, TAGGER, TRACKER, Bundle
from slotstream.errors import DeviceError
from slotstream.inference.features import MARKS
from slotstream.inference.packing import Arrays
from slotstream.text.vectors import Floats

Device = Literal["auto", "cpu", "cuda"]
# The encoder's output: an array, or a value that stays on the GPU.
Encoded = Any
_CUDA = "CUDAExecutionProvider"


def _onnxruntime() -> Any:
    # Read once, when the library loads.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    return onnxruntime


def open_session(path: Path, *, cuda: bool) -> Any:
    ort = _onnxruntime()
    options = ort.SessionOptions()
    # The graphs are too small to gain from threads, and idle ones spin. More cores are for more workers.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    # The system's allocator is a little quicker, and gives back what a large batch took.
    options.enable_cpu_mem_arena = False
    if not cuda:
        return ort.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    try:
        # TF32 would make states differ from the CPU's.
        session = ort.InferenceSession(path, options, providers=[(_CUDA, {"use_tf32": 0})], enable_fallback=0)
    except Exception as error:  # ONNX Runtime's errors share no base class.
        raise DeviceError(f"CUDA did not start: {error}") from error
    if _CUDA not in session.get_providers():
        raise DeviceError("the CUDA 13 and cuDNN 9 libraries did not load; install the `cuda` extra")
    return session


def _load_cuda() -> None:
    ort = _onnxruntime()
    if _CUDA not in ort.get_available_providers():
        raise DeviceError(
            "the installed onnxruntime has no CUDA provider; install onnxruntime-gpu in its place"
        )
    try:
        driver = ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError as error:
        raise DeviceError("no NVIDIA driver is installed") from error
    if status := driver.cuInit(0):
        raise DeviceError(f"the NVIDIA driver found no usable GPU (CUDA error {status})")
    ort.preload_dlls()


class Runtime:
    def __init__(self, bundle: Bundle, device: Device) -> None:
        names = [name for name in (ENCODER, TAGGER, TRACKER) if name in bundle.manifest.files]
        self.device: Literal["cpu", "cuda"] = "cpu"
        self.reason = f"{device} was asked for"
        if device != "cpu":
            try:
                _load_cuda()
                graphs = {name: open_session(bundle.folder / name, cuda=True) for name in names}
                self.device = "cuda"
                self.reason = "a GPU is available" if device == "auto" else self.reason
            except DeviceError as error:
                if device == "cuda":
                    raise DeviceError(f"cannot run on cuda: {error}") from error
                self.reason = str(error)
        if self.device == "cpu":
            graphs = {name: open_session(bundle.folder / name, cuda=False) for name in names}
        self._encoder, self._tagger, self._tracker = graphs[ENCODER], graphs.get(TAGGER), graphs[TRACKER]
        # Whether runs bind their inputs and outputs, and are padded to a few shapes.
        self.accelerated = self.device == "cuda"
        layers, _, self.encoded_width = self._encoder.get_inputs()[1].shape
        self._carry_shape = layers, self.encoded_width
        self._outputs = [output.name for output in self._tracker.get_outputs()]
        # The exporter drops the inputs that a network does not use.
        self._inputs = [node.name for node in self._tracker.get_inputs()]

    def fresh_carry(self, lanes: int) -> Floats:
        return np.zeros((self._carry_shape[0], lanes, self._carry_shape[1]), np.float32)

    def encode(self, rows: Floats, carry: Floats) -> tuple[Floats, Floats]:
        """`rows` [steps, lanes, width] from the LSTMs' state `carry`: their outputs, and the state after."""
        encoded, after = self._encoder.run(("encoded", "next_carry"), {"rows": rows, "carry": carry})
        return encoded, after

    def encode_whole(self, rows: Floats) -> Encoded:
        inputs = {"rows": rows, "carry": self.fresh_carry(rows.shape[1])}
        if self.accelerated:
            return self._bound(self._encoder, inputs, ["encoded"], self.device).get_outputs()[0]
        return self._encoder.run(["encoded"], inputs)[0]

    def tag(self, rows: Floats, encoded: Encoded) -> Floats:
        return self._to_host(self._tagger, {"rows": rows, "encoded": encoded}, ["tags"])["tags"]

    def track(self, arrays: Arrays) -> Arrays:
        return self._to_host(self._tracker, {name: arrays[name] for name in self._inputs}, self._outputs)

    def _to_host(self, session: Any, inputs: Arrays, names: list[str]) -> Arrays:
        if self.accelerated:
            return dict(
                zip(names, self._bound(session, inputs, names, "cpu").copy_outputs_to_cpu(), strict=True)
            )
        return dict(zip(names, session.run(names, inputs), strict=True))

    def _bound(self, session: Any, inputs: Arrays, outputs: list[str], destination: str) -> Any:
        binding = session.io_binding()
        # A binding only points at its arrays, so they are held here until the run is over.
        held = {
            name: np.ascontiguousarray(a) if isinstance(a, np.ndarray) else a for name, a in inputs.items()
        }
        for name, value in held.items():
            (binding.bind_cpu_input if isinstance(value, np.ndarray) else binding.bind_ortvalue_input)(
                name, value
            )
        for name in outputs:
            binding.bind_output(name, destination)
        session.run_with_iobinding(binding)
        return binding


class PrefixCache:
    """One growing utterance's encoder outputs, so that a partial costs only its new words."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._rows = np.zeros((0, 0), np.float32)
        self._encoded = np.zeros((0, runtime.encoded_width), np.float32)
        # An LSTM hands out its cell state only at the end of a run: so, the state after each earlier run.
        self._carries = [(0, runtime.fresh_carry(1))]

    def encode(self, rows: Floats) -> Floats:
        if rows is self._rows:
            return self._encoded
        shared = min(len(rows), len(self._rows))
        old, new = self._rows[:shared, :MARKS], rows[:shared, :MARKS]
        if old.tobytes() != new.tobytes():
            shared = int((old != new).any(1).argmax())
        if shared == len(rows):
            return self._encoded[:shared]
        while self._carries[-1][0] > shared:
            self._carries.pop()
        start, carry = self._carries[-1]
        encoded, carry = self._runtime.encode(rows[start:, None], carry)
        self._carries.append((len(rows), carry))
        self._rows, self._encoded = rows, np.concatenate([self._encoded[:start], encoded[:, 0]])
        return self._encoded
