"""The options of `slotstream train` that only the papers' recipes take."""

import argparse
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

from slotstream.errors import InvalidInput
from slotstream_training.papers.recipes import PAPER_RECIPES, Embedding, PaperRecipe

_FOR_FEATURES, _FOR_REGULARISED = ("embedding", "ensemble"), ("no_product_f1", "no_regulariser")


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be at least 1")
    return int(text)


def add_paper_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the papers' recipes", ", ".join(PAPER_RECIPES))
    group.add_argument("--embedding", choices=get_args(Embedding), help="word vectors (default: learned)")
    group.add_argument("--ensemble", type=positive, metavar="N", help="average N networks (default: 1)")
    group.add_argument(
        "--features",
        type=Path,
        metavar="BUNDLE",
        help="energy recipes: build on this bundle's feature network (default: train one)",
    )
    group.add_argument("--no-product-f1", action="store_true", help="energy-regularised: eq. 5.6, not 6.2")
    group.add_argument("--no-regulariser", action="store_true", help="energy-regularised: leave out eq. 6.5")


def paper_recipe(arguments: argparse.Namespace) -> PaperRecipe | None:
    """None for the tracker's own recipes. An option that would have no effect is refused."""
    recipe = PAPER_RECIPES.get(arguments.recipe)

    def refuse(names: tuple[str, ...], reason: str) -> None:
        for name in names:
            if getattr(arguments, name):
                raise InvalidInput(f"--{name.replace('_', '-')} {reason}")

    if arguments.recipe != "energy-regularised":
        refuse(_FOR_REGULARISED, "is for --recipe energy-regularised")
    if not recipe or not recipe.energy:
        refuse(("features",), "is for the energy recipes")
    if not recipe:
        refuse(_FOR_FEATURES, f"is for the papers' recipes: {', '.join(PAPER_RECIPES)}")
        return None
    refuse(("vectors",), "is not for the papers' recipes")
    if arguments.features:
        refuse(_FOR_FEATURES, "cannot change the trained network that --features names")

    given: dict[str, Any] = {name: getattr(arguments, name) for name in (*_FOR_FEATURES, "epochs")}
    features = replace(recipe.features, **{name: value for name, value in given.items() if value})
    if not (energy := recipe.energy):
        return PaperRecipe(features)
    objective = replace(
        energy.objective,
        product_f1=energy.objective.product_f1 and not arguments.no_product_f1,
        regulariser=0.0 if arguments.no_regulariser else energy.objective.regulariser,
    )
    return PaperRecipe(
        features, replace(energy, objective=objective, epochs=arguments.epochs or energy.epochs)
    )
