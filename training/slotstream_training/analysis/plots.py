"""The report's figures, each as the text of an SVG file."""

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from slotstream_training.analysis.dependencies import Dependencies
from slotstream_training.analysis.incrementality import SHARES, Incrementality

# Beyond this many slots, a heat map's cells are too small for their numbers.
_MOST_ANNOTATED = 12


@contextmanager
def _figure(svg: io.StringIO, width: float, height: float) -> Iterator[Figure]:
    # Text stays text: the browser has fonts for every script, and a `$` in a slot's name is no formula.
    style: Any = {
        "svg.fonttype": "none",
        "text.parse_math": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure(figsize=(width, height), layout="constrained")
        yield figure
        figure.savefig(svg, format="svg", metadata={"Date": None})


def heat_map(found: Dependencies, slots: Sequence[str], title: str) -> str:
    grid = np.full((len(slots), len(slots)), np.nan)
    for (a, b), dependency in found.items():
        if a in slots and b in slots:
            grid[slots.index(a), slots.index(b)] = grid[slots.index(b), slots.index(a)] = dependency.cramers_v
    side = 2.6 + len(slots) * (0.53 if len(slots) <= _MOST_ANNOTATED else 0.28)
    with _figure(svg := io.StringIO(), side + 0.8, side) as figure:
        axes = figure.subplots()
        mesh = axes.pcolormesh(grid, cmap="YlOrRd", vmin=0, vmax=1, edgecolor="white")
        figure.colorbar(mesh, label="Cramér's V", shrink=0.7)
        centres = np.arange(len(slots)) + 0.5
        axes.set_xticks(centres, slots, rotation=45, ha="right", rotation_mode="anchor")
        axes.set_yticks(centres, slots)
        axes.set(title=title, aspect="equal", ylim=(len(slots), 0))
        for row, column in np.argwhere(~np.isnan(grid)) if len(slots) <= _MOST_ANNOTATED else ():
            colour = "white" if grid[row, column] > 0.6 else "black"
            axes.text(
                column + 0.5, row + 0.5, f"{grid[row, column]:.2f}", ha="center", va="center", color=colour
            )
    return svg.getvalue()


def incremental_plot(found: Incrementality) -> str:
    timings = [timing for timings in found.timings.values() for timing in timings]
    moments = [
        [100 * t.first_correct / t.words for t in timings],
        [100 * t.first_stable / t.words for t in timings],
    ]
    with _figure(svg := io.StringIO(), 10, 3.4) as figure:
        accuracy, timing = figure.subplots(1, 2)
        accuracy.plot(
            SHARES, [found.right[share] / found.turns for share in SHARES], marker="o", clip_on=False
        )
        accuracy.set(xlabel="% of the utterance heard", ylabel="joint goal accuracy", ylim=(0, 1))
        timing.hist(moments, bins=SHARES, label=["first correct", "first stable"])
        timing.set(xlabel="% of the utterance heard", ylabel="slot changes")
        timing.legend(frameon=False)
    return svg.getvalue()


def stacked_bars(counts: Mapping[str, Sequence[int]], slots: Sequence[str]) -> str:
    """`counts` has, for each kind of error, one number per slot."""
    with _figure(svg := io.StringIO(), 8, 1.3 + 0.25 * len(slots)) as figure:
        axes, left = figure.subplots(), np.zeros(len(slots))
        for kind, widths in counts.items():
            axes.barh(slots, widths, left=left, label=kind)
            left = left + widths
        axes.set(xlabel="turns with an error", ylim=(len(slots) - 0.4, -0.6))
        figure.legend(loc="outside upper right", ncols=len(counts), frameon=False)
    return svg.getvalue()
