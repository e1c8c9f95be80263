"""Turns a turn into the rows that the networks read. Training uses the very same code."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

import numpy as np

from slotstream.errors import TooLarge
from slotstream.inference.memory import Heard
from slotstream.schema import ExtraValues, Schema
from slotstream.text.lexicon import Kind, Lexicon, Mention
from slotstream.text.matcher import Match, Matcher, bits
from slotstream.text.quantities import EITHER_HALF
from slotstream.text.tokens import PAUSE, QUESTION, tokenise
from slotstream.text.vectors import Floats, Vectors
from slotstream.turn import Hypothesis, Occasion, Turn

MAX_WORDS = 1000
MAX_CHARACTERS = 20_000
MAX_HYPOTHESES = 32
MAX_TURN_WORDS = 4000

# A row is: the word's id, its vector, a "value matches" and a "named" flag for each slot, and then these.
# Punctuation comes last and the word encoder ignores it, so a final that only adds some is not encoded again.
SPEAKER, GAP, MARKS = -4, -3, -2
_LEAST_CONFIDENCE = 1e-5
_LONGEST_KEPT_PROMPT = 400


class Utterance(NamedTuple):
    match: Match
    # [1 + words, width]. The first row is a gap, which restarts the LSTMs.
    rows: Floats
    # The logarithm of this hypothesis' share of the confidence.
    doubt: float


class Prepared(NamedTuple):
    # The system's words, then the user's hypotheses, best first.
    utterances: list[Utterance]

    @property
    def words(self) -> int:
        return len(self.utterances[1].match.words)

    @property
    def unknown_words(self) -> int:
        return self.utterances[1].match.unknown_words


def word_class(word: str) -> str:
    """What the network sees of a word. It points at large numbers and times, and need not tell them apart."""
    if word.isalpha() or (len(word) == 1 and word.isdigit()) or not any(map(str.isdigit, word)):
        return word
    if ":" in word:
        return "<hour>" if word.endswith(EITHER_HALF) else "<time>"
    if word.isdigit() and word[0] != "0":
        return "<tens>" if len(word) == 2 else "<number>"
    return "<decimal>" if "." in word else "<code>"


def system_text(turn: Turn) -> str:
    acts = [" ".join(filter(None, act)) for act in turn.system_acts]
    return ". ".join([*acts, turn.system])


def shares(hypotheses: Sequence[Hypothesis]) -> list[float]:
    """Confidences that sum to one. Negative scores are logs; a missing or zero one is half of the one before."""
    scores = [hypothesis.confidence for hypothesis in hypotheses]
    given = [score for score in scores if score is not None]
    if given and min(given) < 0:
        scores = [None if score is None else max(math.exp(score - max(given)), 1e-300) for score in scores]
    top = max(filter(None, scores), default=1.0)
    # A lone confidence below one leaves the rest of the mass to the others.
    last = 2 * min(1.0, max(1 - top, 0.05) / top) if scores[0] and top <= 1 else 2.0
    weights: list[float] = []
    for score in scores:
        weights.append(score / top if score else min(last, weights[-1] if weights else last) / 2)
    return [weight / sum(weights) for weight in weights]


class Featuriser:
    def __init__(self, schema: Schema, vectors: Vectors, vocabulary: Sequence[str]) -> None:
        self.matcher = Matcher(schema, vectors.words, vocabulary)
        self.slots = list(schema.slots)
        self.width = 1 + vectors.width + 2 * len(self.slots) - SPEAKER
        gap = np.zeros(self.width, np.float32)
        gap[GAP] = 1
        self._gap = gap.tobytes()
        self._vectors = vectors
        self._text_slots = bits(schema.of_type("text"))
        self._ids = {word: number for number, word in enumerate(vocabulary, start=1)}
        # Rows are joined as bytes, which is several times quicker than stacking arrays.
        self._word = lru_cache(maxsize=16384)(self._word_bytes)
        self._cues = lru_cache(maxsize=4096)(self._cue_bytes)
        # Every partial of a streamed turn brings the same prompt, and bots reuse theirs.
        self._kept_prompt = lru_cache(maxsize=128)(self._prompt)
        self.slots_in = lru_cache(maxsize=1024)(self._slots_in)

    def prepare(self, turn: Turn, values: ExtraValues) -> Prepared:
        if len(turn.user) > MAX_HYPOTHESES:
            raise TooLarge(f"`user` has {len(turn.user)} hypotheses; send at most {MAX_HYPOTHESES}")
        added = self.matcher.added(values) if values else None
        said = system_text(turn)
        prompt = self._kept_prompt if len(said) <= _LONGEST_KEPT_PROMPT else self._prompt
        utterances = [prompt(said, added, turn.occasion)]
        if len(turn.user) <= 1:
            match = self._match("user", turn.user[0].text if turn.user else "", added, turn.occasion)
            return Prepared([*utterances, self._utterance(match, speaker=1, doubt=0.0)])

        distinct: dict[tuple[str, ...], tuple[Match, float]] = {}
        words = 0
        for hypothesis, share in zip(turn.user, shares(turn.user), strict=True):
            match = self._match("user", hypothesis.text, added, turn.occasion)
            if (words := words + len(match.words)) > MAX_TURN_WORDS:
                raise TooLarge(
                    f"the hypotheses in `user` have over {MAX_TURN_WORDS} words together; send fewer"
                )
            match, before = distinct.get(tuple(match.words), (match, 0.0))
            distinct[tuple(match.words)] = match, before + share
        ranked = sorted(distinct.values(), key=lambda pair: -pair[1])
        for match, share in ranked:
            doubt = math.log(max(share, _LEAST_CONFIDENCE))
            utterances.append(self._utterance(match, speaker=1, doubt=doubt))
        return Prepared(utterances)

    def heard(self, before: Heard, turn: Prepared) -> Heard:
        """Each slot's last mentioned values after this turn. The user's mention outdates the system's."""
        system, user = (self._last_mentions(utterance.match) for utterance in turn.utterances[:2])
        if system or user:
            system = {slot: value for slot, value in (before[0] | system).items() if slot not in user}
            return system, before[1] | user
        return before

    def _prompt(self, text: str, added: Lexicon | None, occasion: Occasion | None) -> Utterance:
        match = self._match("system", text, added, occasion)
        # When the bot says a bare number it counts things; it does not name an hour.
        mentions = [m for m in match.mentions if not _bare_hour(m, match)]
        return self._utterance(match._replace(mentions=mentions), speaker=0, doubt=0.0)

    def _last_mentions(self, match: Match) -> dict[str, str]:
        mentions = (m for m in match.mentions if not _bare_hour(m, match))
        return {self.slots[slot]: m.value for m in mentions for slot in self.slots_in(m.slots)}

    def _match(self, field: str, text: str, added: Lexicon | None, occasion: Occasion | None) -> Match:
        if len(text) > MAX_CHARACTERS:
            raise TooLarge(f"`{field}` has {len(text)} characters; send at most {MAX_CHARACTERS}")
        tokens = tokenise(text, self.matcher.language, self.matcher.finder)
        if len(tokens.words) > MAX_WORDS:
            raise TooLarge(f"`{field}` has {len(tokens.words)} words; send at most {MAX_WORDS}")
        return self.matcher.match_tokens(tokens, added, occasion)

    def _utterance(self, match: Match, speaker: int, doubt: float) -> Utterance:
        flags = [0] * len(match.words)
        if self._text_slots:
            # A capital letter inside a sentence is what "matches" a slot that has no list.
            for at, (start, _) in enumerate(match.tokens.offsets()):
                if at and match.tokens.text[start].isupper():
                    flags[at] = self._text_slots
        for start, end, _, slots, _ in match.mentions + match.names:
            for at in range(start, end):
                flags[at] |= slots
        parts = [self._gap] * (1 + 2 * len(flags))
        parts[1::2] = map(self._word, match.words)
        parts[2::2] = map(self._cues, flags, repeat(speaker), match.tokens.marks)
        return Utterance(match, np.frombuffer(b"".join(parts), np.float32).reshape(-1, self.width), doubt)

    def _word_bytes(self, word: str) -> bytes:
        # A model that classifies times and numbers, and cannot point at them, has them in its vocabulary.
        word = word if word in self._ids else word_class(word)
        return np.float32(self._ids.get(word, 0)).tobytes() + self._vectors.mean(word.strip("<>")).tobytes()

    def _cue_bytes(self, flags: int, speaker: int, mark: int) -> bytes:
        raised = [flags >> bit & 1 for bit in range(2 * len(self.slots))]
        return np.array([*raised, speaker, 0, mark == PAUSE, mark == QUESTION], np.float32).tobytes()

    def _slots_in(self, slots: int) -> tuple[int, ...]:
        return tuple(slot for slot in range(len(self.slots)) if slots >> slot & 1)


def _bare_hour(mention: Mention, match: Match) -> bool:
    word = match.words[mention.start]
    return Kind.TIME <= mention.kind < Kind.SPAN and ":" not in word and "." not in word
