"""Maps a batch of (memory, turn) to new memories. It does no I/O, and any thread may call it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import cycle, islice
from types import MappingProxyType
from typing import TypeVar

import msgspec
import numpy as np

from slotstream.bundle import Bundle
from slotstream.errors import Unsupported
from slotstream.inference.belief import BeliefUpdater
from slotstream.inference.features import MAX_HYPOTHESES, MAX_WORDS, Featuriser, Prepared
from slotstream.inference.memory import Memory
from slotstream.inference.packing import bucket, lay_out, pack
from slotstream.inference.runtime import Device, PrefixCache, Runtime
from slotstream.inference.spans import with_spans
from slotstream.inference.values import AddedValues, check_values, checked_value, extend
from slotstream.schema import ExtraValues
from slotstream.text.vectors import Floats
from slotstream.turn import Hypothesis, Turn

__all__ = ["MAX_HYPOTHESES", "MAX_WORDS", "Device", "Draft", "Engine", "Prepared"]

_Item = TypeVar("_Item")
_Kept = TypeVar("_Kept")

_NO_VALUES: ExtraValues = MappingProxyType({})
# Turns in one run of the graphs. On a CPU, more would only spill out of its caches.
_RUN_SIZE = {"cpu": 64, "cuda": 4096}
_USUAL_WORDS = 64
_WARM_BATCH, _WARM_LENGTHS = 64, (3, 10, 20, 40)


class Engine:
    def __init__(
        self,
        bundle: Bundle,
        device: Device = "auto",
        added: AddedValues | None = None,
        *,
        energy: bool = True,
    ) -> None:
        """`added` is the operator's slot -> value -> synonyms. `energy=False` leaves out the energy loop."""
        self.bundle = bundle
        self._capabilities = bundle.manifest.capabilities
        self._check_extensible(bool(added))
        self.schema = extend(bundle.schema, added) if added else bundle.schema
        self._fingerprint = bundle.fingerprint
        self._runtime = Runtime(bundle, device)
        self.device, self.device_reason = self._runtime.device, self._runtime.reason
        self._featuriser = Featuriser(self.schema, bundle.vectors, bundle.vocabulary)
        self._updater = BeliefUpdater(list(self.schema.slots), bundle.manifest)
        self._text_slots = self.schema.of_type("text")
        self._energy = np.array([energy], np.float32)
        # One session's recurrent tensors, end to end.
        self._state = np.dtype([(name, np.float16, shape) for name, shape in bundle.manifest.state.items()])
        self._blank = bytes(self._state.itemsize)

    def warm_up(self) -> None:
        """A GPU loads kernels and grows its memory pool at the first sight of a size, so it sees each."""
        values = [value for slot in self.schema.slots.values() for value in slot.values[:1]]
        accelerated = self._runtime.accelerated
        sizes = {bucket(size) for size in range(1, _WARM_BATCH + 1)} if accelerated else {1, 8}
        for length in _WARM_LENGTHS if accelerated else _WARM_LENGTHS[1:2]:
            words = " ".join(islice(cycle([*values, "1"]), length))
            turn = self.prepare(Turn((Hypothesis(words),), system=words))
            for size in sorted(sizes, reverse=True):
                self.step([(Memory(), turn)] * size)

    def prepare(self, turn: Turn, values: ExtraValues = _NO_VALUES) -> Prepared:
        return self._featuriser.prepare(turn, values if self._capabilities.new_values else _NO_VALUES)

    def step(self, batch: Sequence[tuple[Memory, Prepared]]) -> list[Memory]:
        if len(batch) == 1:
            return self._run([batch[0][0]], [batch[0][1]])
        # A run is padded to its widest and longest turn, so unlike turns run apart.
        alike: dict[tuple[int, int], list[int]] = {}
        for index, (_, turn) in enumerate(batch):
            longest = max(len(utterance.rows) for utterance in turn.utterances)
            shape = ((len(turn.utterances) + 7) // 10, (longest // _USUAL_WORDS).bit_length())
            alike.setdefault(shape, []).append(index)
        results: dict[int, Memory] = {}
        for (_, doublings), indexes in alike.items():
            size = max(1, _RUN_SIZE[self.device] >> doublings)
            for start in range(0, len(indexes), size):
                run = indexes[start : start + size]
                memories, turns = zip(*(batch[index] for index in run), strict=True)
                results.update(zip(run, self._run(memories, turns), strict=True))
        return [results[index] for index in range(len(batch))]

    def track(self, dialogues: Iterable[Sequence[Turn]]) -> Iterator[list[Memory]]:
        """Every turn's memory, dialogue by dialogue."""
        return self.walk(
            dialogues, lambda turn, memory: (memory, self.prepare(turn)), lambda turn, before, after: after
        )

    def walk(
        self,
        dialogues: Iterable[Sequence[_Item]],
        ready: Callable[[_Item, Memory], tuple[Memory, Prepared]],
        keep: Callable[[_Item, Memory, Memory], _Kept],
    ) -> Iterator[list[_Kept]]:
        """Steps through several dialogues side by side, and gives what is kept of each one's turns.

        `ready(turn, memory)` prepares a turn, and may edit the memory that it follows. `keep(turn, before,
        after)` makes its result. Both run a turn at a time, as prepared turns and memories are large.
        """
        remaining = iter(dialogues)
        while group := list(islice(remaining, _RUN_SIZE[self.device])):
            memories, kept = [Memory()] * len(group), [list[_Kept]() for _ in group]
            for index in range(max(map(len, group))):
                live = {row: turns[index] for row, turns in enumerate(group) if index < len(turns)}
                batch = [ready(turn, memories[row]) for row, turn in live.items()]
                for row, (before, _), after in zip(live, batch, self.step(batch), strict=True):
                    memories[row] = after
                    kept[row].append(keep(live[row], before, after))
            yield from kept

    def draft(self) -> "Draft":
        return Draft(self)

    def edit(
        self, memory: Memory, changes: Mapping[str, str | None], values: ExtraValues = _NO_VALUES
    ) -> Memory:
        if not changes:
            return memory
        if not self._capabilities.edit_belief:
            raise Unsupported(f"the model {self.bundle.name!r} cannot have slots set or cleared")
        belief = dict(memory.belief)
        for slot, text in changes.items():
            # A slot that only an earlier model had can still be cleared.
            if text is None and (slot in belief or slot in self.schema.slots):
                belief.pop(slot, None)
            else:
                belief[slot] = {checked_value(self.schema, self._featuriser.matcher, slot, text, values): 1.0}
        sources, system, user = (
            {slot: words for slot, words in table.items() if slot not in changes}
            for table in (memory.sources, *memory.heard)
        )
        edited = tuple(dict.fromkeys([*memory.edited, *changes]))
        return msgspec.structs.replace(
            memory, belief=belief, sources=sources, heard=(system, user), edited=edited
        )

    def check_values(self, values: ExtraValues) -> None:
        self._check_extensible(any(values.values()))
        check_values(self.schema, values)

    def _check_extensible(self, needed: bool) -> None:
        if needed and not self._capabilities.new_values:
            raise Unsupported(f"the model {self.bundle.name!r} cannot take new values")

    def _own(self, memory: Memory) -> Memory:
        if memory.fingerprint == self._fingerprint and len(memory.recurrent) == len(self._blank):
            return memory
        return Memory(self._fingerprint, self._blank, memory.belief, memory.sources, edited=memory.edited)

    def _run(
        self, memories: Sequence[Memory], turns: Sequence[Prepared], known: Sequence[Floats] | None = None
    ) -> list[Memory]:
        """`known` is the encoder's output for each utterance, where the caller has it."""
        wanted, rounded = len(turns), bucket if self._runtime.accelerated else int
        memories = [self._own(memory) for memory in memories]
        if filler := rounded(wanted) - wanted:
            memories, turns = [*memories, *[memories[0]] * filler], [*turns, *[turns[0]] * filler]
        layout = lay_out(turns, self._featuriser, rounded)
        encoded = layout.alike(known) if known else self._runtime.encode_whole(layout.rows)
        if self._text_slots:
            turns = with_spans(
                turns, layout.places, self._runtime.tag(layout.rows, encoded), self._text_slots
            )
        arrays, mentions = pack(turns, self._featuriser, rounded, layout)
        arrays |= self._updater.describe(memories, mentions, arrays["kinds"].shape[1])
        stored = np.frombuffer(b"".join([memory.recurrent for memory in memories]), self._state)
        arrays |= {name: stored[name] for name in self.bundle.manifest.state}

        outputs = self._runtime.track(arrays | {"encoded": encoded, "energy": self._energy})

        states = [outputs[f"next_{name}"] for name in self.bundle.manifest.state]
        sources, kept, intents = outputs["sources"], outputs["kept"].tolist(), outputs["intents"].tolist()
        heard, requestable, methods = self._featuriser.heard, self.schema.requestable, self.schema.methods
        return [
            Memory(
                self._fingerprint,
                b"".join([state[at].tobytes() for state in states]),
                *self._updater.apply(memories[at], mentions[at], sources[at], kept[at]),
                heard(memories[at].heard, turns[at]),
                _likeliest(requestable, intents[at]),
                _likeliest(methods, intents[at][len(requestable) :]),
            )
            for at in range(wanted)
        ]


def _likeliest(names: Sequence[str], probabilities: list[float]) -> dict[str, float]:
    likely = [(p, name) for name, p in zip(names, probabilities, strict=False) if p > 0.005]
    return {name: round(p, 4) for p, name in sorted(likely, reverse=True)} if likely else {}


class Draft:
    """One turn while it is spoken. It gives what `Engine.step` would, and is for one caller at a time."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._caches = PrefixCache(engine._runtime), PrefixCache(engine._runtime)

    def update(self, memory: Memory, prepared: Prepared) -> Memory:
        engine, utterances = self._engine, prepared.utterances
        encoded = None
        if engine.bundle.manifest.capabilities.extend_prefix and len(utterances) == len(self._caches):
            encoded = [cache.encode(u.rows) for cache, u in zip(self._caches, utterances, strict=True)]
        return engine._run([memory], [prepared], encoded)[0]
