"""Recipes: the same network, sized and fed differently for each kind of data."""

from dataclasses import dataclass, field, replace

from slotstream_training.dialogues import Corpus
from slotstream_training.networks.shape import Sizes
from slotstream_training.synthesis.phrasebook import OWN_CLOSED_LIST, has_grammar


@dataclass(frozen=True)
class Recipe:
    sizes: Sizes = field(default_factory=Sizes)
    # Whether an English model starts from the shipped base, which has the default sizes.
    from_base: bool = False
    # A subword table of one's own. The base cannot be used with it.
    vectors: str | None = None
    epochs: int = 12
    batch_turns: int = 128
    learning_rate: float = 6e-3
    weight_decay: float = 0.05
    dropout: float = 0.2
    word_noise: float = 0.04
    # The share of turns that start from the gold belief falls from one to this.
    forcing: float = 0.2
    # A label that no source can reach, or that is plainly wrong, stops pulling at this probability.
    least_likelihood: float = 1e-4

    # Made-up turns in each epoch, and the shipped phrasing to make them with.
    synthetic_turns: int = 8000
    phrasebook: str | None = None
    # An epoch with fewer turns is filled up: half by repeating real dialogues, and the rest with made-up ones.
    least_turns: int = 0
    # The shares of the real dialogues that are altered.
    spliced: float = 0.2
    swapped: float = 0.3
    without_system: float = 0.08
    restated: float = 0.0
    # For speech: the shares that get the top hypothesis alone, and the transcript.
    top_only: float = 0.15
    transcribed: float = 0.1
    # The share of spoken turns that get the n-best list of another call in which the same was said.
    reheard: float = 0.0
    # Whether to mend MultiWOZ's late, missing and baseless labels.
    repair: bool = False
    # Whether to learn other words for listed values from the real dialogues.
    learn_synonyms: bool = False


_DEFAULT = Recipe(
    Sizes(closed_list=OWN_CLOSED_LIST),
    from_base=True,
    learning_rate=4e-3,
    word_noise=0.02,
    synthetic_turns=2000,
    least_turns=11000,
    swapped=0.75,
    least_likelihood=1e-8,
    learn_synonyms=True,
)
_MULTIWOZ = Recipe(
    epochs=15,
    batch_turns=192,
    dropout=0.15,
    word_noise=0.02,
    forcing=0.4,
    synthetic_turns=45000,
    phrasebook="multiwoz",
    repair=True,
)

RECIPES = {
    "default": _DEFAULT,
    # With no made-up dialogues and no base, the few real ones are soon learned by heart.
    "no-grammar": replace(_DEFAULT, dropout=0.35, word_noise=0.06, weight_decay=0.15, least_likelihood=1e-3),
    # Never from the base: MultiWOZ holds about half of WOZ's test dialogues.
    "restaurant": Recipe(
        Sizes(word=64, encoder=96, backward=48),
        epochs=20,
        dropout=0.15,
        word_noise=0.03,
        synthetic_turns=11000,
        least_turns=16000,
        phrasebook="restaurant",
    ),
    "dstc2": Recipe(
        Sizes(closed_list=128),
        from_base=True,
        epochs=8,
        learning_rate=4e-3,
        weight_decay=0.1,
        dropout=0.25,
        word_noise=0.01,
        forcing=0.0,
        synthetic_turns=3000,
        phrasebook="restaurant",
        spliced=0.05,
        swapped=0.15,
        reheard=0.5,
        restated=0.4,
    ),
    "multiwoz": _MULTIWOZ,
    # For comparing with published figures: the corpus' own sentences and labels only.
    "multiwoz-corpus": Recipe(
        epochs=8,
        batch_turns=192,
        dropout=0.1,
        word_noise=0.01,
        synthetic_turns=0,
        spliced=0.0,
        without_system=0.0,
    ),
}


def recipe_for(corpus: Corpus) -> Recipe:
    """A corpus' own recipe brings English phrasing for its slots, so it is used only where both fit."""
    if not has_grammar(corpus.schema.language):
        return RECIPES["no-grammar"]
    name, slots = {
        "woz": ("restaurant", 3),
        "dstc": ("dstc2", 4),
        "multiwoz": ("multiwoz", 30),
        "jsonl": ("default", 0),
    }[corpus.kind]
    return RECIPES[
        name if corpus.schema.language == "en" and len(corpus.schema.slots) == slots else "default"
    ]
