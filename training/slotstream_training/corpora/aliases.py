"""Learns the short forms by which people refer to venues: "the gonville", "holiday inn", "botanic gardens"."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import combinations

from slotstream.text.language import ENGLISH, Phrase
from slotstream.text.lexicon import phrase_words
from slotstream_training.dialogues import Dialogue
from slotstream_training.evaluation.spelling import value_key

_LINKS = frozenset({"a", "and", "at", "by", "de", "du", "from", "la", "of", "on", "st", "the"})
_LONGEST_NAME = 10
# Half is enough, since bots list venues that nobody takes up and labels miss many that users do.
_MIN_PRECISION = 0.5


def learn_aliases(
    names: Collection[str], dialogues: Sequence[Dialogue], taken: Collection[str]
) -> dict[str, list[str]]:
    """Name -> aliases. An alias is the name with words left out, and none of the phrases in `taken`.

    It is kept if the dialogues that use it mostly also spell the name out or have it as a label.
    """
    spelt = {name: tuple(phrase_words(name, ENGLISH)) for name in names}
    meanings: defaultdict[Phrase, list[str]] = defaultdict(list)
    for name, words in spelt.items():
        for phrase in dict.fromkeys([words, *_shortenings(words)]):
            meanings[phrase].append(name)
    prefixes = {phrase[:end] for phrase in meanings for end in range(1, len(phrase) + 1)}

    uses: Counter[Phrase] = Counter()
    confirmed: Counter[tuple[Phrase, str]] = Counter()
    for dialogue in dialogues:
        texts = (text for t in dialogue.turns for text in (t.turn.system, t.turn.user[0].text))
        said = {
            p for text in texts for p in _longest_phrases(phrase_words(text, ENGLISH), meanings, prefixes)
        }
        labels = {value_key("", v) for t in dialogue.turns for values in t.state.values() for v in values}
        uses.update(said)
        confirmed.update(
            (phrase, name)
            for phrase in said
            for name in meanings[phrase]
            if spelt[name] in said or value_key("", name) in labels
        )

    refused = {"".join(phrase_words(phrase, ENGLISH)) for phrase in (*names, *taken)}
    aliases: defaultdict[str, list[str]] = defaultdict(list)
    for phrase, count in sorted(uses.items()):
        hits, name = max((confirmed[phrase, name], name) for name in meanings[phrase])
        # A lone word, or one that several names share, is often what a typo left of a full name.
        needed = 2 + (len(phrase) == 1) + 3 * (len(meanings[phrase]) > 1)
        if hits >= needed and hits >= _MIN_PRECISION * count and "".join(phrase) not in refused:
            aliases[name].append(" ".join(phrase))
    return dict(aliases)


def _shortenings(words: Phrase) -> Iterator[Phrase]:
    for size in range(1, len(words) if len(words) <= _LONGEST_NAME else 0):
        for kept in combinations(words, size):
            if kept[-1] not in _LINKS and (kept[0] not in _LINKS or kept[0] == words[0]):
                yield kept


def _longest_phrases(
    words: list[str], phrases: Collection[Phrase], prefixes: set[Phrase]
) -> Iterator[Phrase]:
    """Those that are not part of a longer one, so that "holiday" gets no credit for "holiday inn"."""
    covered = 0
    for start in range(len(words)):
        end, longest = start + 1, 0
        while end <= len(words) and (phrase := tuple(words[start:end])) in prefixes:
            longest = end if phrase in phrases else longest
            end += 1
        if longest > covered:
            covered = longest
            yield tuple(words[start:longest])
