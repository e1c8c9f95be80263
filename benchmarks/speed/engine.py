"""The engine alone, on the CPU and on a GPU if there is one. It needs neither FastAPI nor Redis."""

import time
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

from benchmarks.speed.clock import median_ms, table
from benchmarks.speed.inputs import Dialogues
from slotstream.bundle import open_bundle
from slotstream.inference.engine import Engine
from slotstream.inference.memory import Memory
from slotstream.turn import Hypothesis, Turn

BATCH_SIZES = (1, 8, 64, 512)
WORDS = 30


def in_context(engine: Engine, dialogues: Dialogues) -> list[tuple[Memory, Turn]]:
    pairs = zip(dialogues, engine.track(dialogues), strict=True)
    return [item for turns, after in pairs for item in zip([Memory(), *after], turns, strict=False)]


def turns_per_second(
    engine: Engine, items: Sequence[tuple[Memory, Turn]], size: int, seconds: float
) -> float:
    stream, began, done = cycle(items), time.perf_counter(), 0
    while (spent := time.perf_counter() - began) < seconds:
        done += len(engine.step([(memory, engine.prepare(turn)) for memory, turn in islice(stream, size)]))
    return done / spent


def word_costs(engine: Engine, dialogues: Dialogues, words: int, seconds: float) -> tuple[float, float]:
    """Milliseconds for a whole turn of so many words, and for the last of them when the others are streamed."""
    stream = iter([word for turns in dialogues for turn in turns for word in turn.user[0].text.split()])
    utterances = list(zip(*[stream] * words, strict=False))[:200]

    def turn(said: Sequence[str]) -> Turn:
        return Turn((Hypothesis(" ".join(said)),))

    drafts = [(engine.draft(), turn(said)) for said in utterances]
    for (draft, _), said in zip(drafts, utterances, strict=True):
        draft.update(Memory(), engine.prepare(turn(said[:-1])))
    whole = median_ms(lambda item: engine.step([(Memory(), engine.prepare(item[1]))]), drafts, seconds)
    return whole, median_ms(lambda item: item[0].update(Memory(), engine.prepare(item[1])), drafts, seconds)


def report(corpora: dict[str, Dialogues], seconds: float, folder: Path) -> None:
    def throughputs() -> Iterator[list[object]]:
        for model, dialogues in corpora.items():
            engines = [Engine(open_bundle(model), "cpu"), Engine(open_bundle(model), "auto")]
            items = in_context(engines[0], dialogues[:300])
            for device, engine in {engine.device: engine for engine in engines}.items():
                engine.warm_up()
                yield [model, device, *(turns_per_second(engine, items, n, seconds / 4) for n in BATCH_SIZES)]

    def words() -> Iterator[list[object]]:
        for model, dialogues in corpora.items():
            engine = Engine(open_bundle(model), "cpu")
            whole, last = word_costs(engine, dialogues, WORDS, seconds)
            yield [model, whole, last, last / whole, *word_costs(engine, dialogues, 10 * WORDS, seconds)]

    table("Engine, turns/s by batch size", ["model", "device", *map(str, BATCH_SIZES)], throughputs())
    header = ["model", f"{WORDS} words", "the last alone", "ratio", f"{10 * WORDS} words", "the last alone"]
    table("A whole turn and one more streamed word, ms", header, words())
