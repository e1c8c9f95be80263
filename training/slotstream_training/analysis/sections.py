"""Each analysis as a section of the report: a note on how to read it, its tables and its plots."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from slotstream_training.analysis import plots
from slotstream_training.analysis.dependencies import Dependencies, dependencies
from slotstream_training.analysis.errors import (
    KINDS,
    THRESHOLDS,
    error_kinds,
    error_reduction,
    one_value_rule,
)
from slotstream_training.analysis.incrementality import SHARES, Incrementality
from slotstream_training.analysis.page import Section
from slotstream_training.dialogues import LabelledTurn
from slotstream_training.evaluation.outcomes import Outcome
from slotstream_training.evaluation.scores import score
from slotstream_training.tables import Cell, Table

# The outcomes of the model, then those of its baseline, by name.
Runs = Mapping[str, Sequence[Outcome]]


def label_section(turns: Sequence[LabelledTurn], slots: Sequence[str], splits: str) -> Section:
    found = _of_labels(turns, slots)
    title = "Slot dependencies"
    if not found:
        return Section(
            title, "Fewer than two slots vary in these labels, so there is no pair to test.", [], {}
        )
    rows = [
        (
            " & ".join(pair),
            f"{d.chi_square:,.1f}",
            d.degrees,
            _p(d.p),
            d.phi,
            d.contingency,
            d.cramers_v,
            d.strength,
        )
        for pair, d in found.items()
    ]
    note = (
        f"Pearson's chi-square test on the labels of {len(turns):,} turns ({splits}), with unset as a category."
        " A dialogue's turns repeat its state, so p overstates the evidence; compare pairs by Cramér's V."
    )
    table = Table(
        "Slot pairs, strongest first", ("", "chi-square", "df", "p", "phi", "C", "V", "strength"), rows
    )
    return Section(
        title, note, [table], {"Heat map of V": plots.heat_map(found, _varying(found, slots), "Labels")}
    )


def prediction_section(runs: Runs, slots: Sequence[str], split: str) -> Section:
    labelled = _of_labels([outcome.labelled for outcome in next(iter(runs.values()))], slots)
    predicted = {
        name: dependencies([o.after.state() for o in outcomes], slots) for name, outcomes in runs.items()
    }
    rows = [
        (
            " & ".join(pair),
            d.cramers_v,
            *(p[pair].cramers_v if pair in p else None for p in predicted.values()),
        )
        for pair, d in labelled.items()
    ]
    shown = [("Labels", labelled), next(iter(predicted.items()))] if labelled else []
    return Section(
        "Dependencies in the predictions",
        f"Cramér's V on {split}. A model that has learned how the slots go together comes close to the labels.",
        [Table("Labels beside predictions", ("", "labels", *predicted), rows)] if rows else [],
        {f"Heat map of V: {n}": plots.heat_map(found, _varying(labelled, slots), n) for n, found in shown},
    )


def incremental_section(found: Incrementality, split: str) -> Section:
    timings = [
        (
            slot,
            len(times),
            f"{fmean(t.first_correct for t in times):.1f}",
            f"{fmean(t.first_stable for t in times):.1f}",
            f"{fmean(t.words for t in times):.1f}",
            fmean(t.first_correct == t.first_stable for t in times),
        )
        for slot, times in sorted(found.timings.items())
    ]
    flips = [
        (name, count, count / max(found.words, 1), count / found.turns)
        for name, count in (("state flips", found.flips), ("flips later revoked", found.revoked))
    ]
    accuracy: list[Sequence[Cell]] = [
        ("joint accuracy", *(found.right[share] / found.turns for share in SHARES))
    ]
    timing_header = (
        "",
        "changes",
        "first correct word",
        "first stable word",
        "words",
        "right for good at once",
    )
    return Section(
        "Incrementality",
        f"The {found.turns:,} scored turns of {split}, replayed word by word from the top hypothesis. Timings are"
        " means over the changes of label that the model has right when the turn ends.",
        [
            Table("By share of the utterance heard", ("", *(f"{share}%" for share in SHARES)), accuracy),
            Table("When a new value is picked up", timing_header, timings),
            Table("Steadiness of partial states", ("", "count", "per word", "per turn"), flips),
        ],
        {"Accuracy and timing along the utterance": plots.incremental_plot(found)},
    )


def error_section(runs: Runs, slots: Sequence[str], split: str) -> Section:
    scored = {name: [o for o in outcomes if o.labelled.scored] for name, outcomes in runs.items()}
    ours, theirs = (score(outcomes, slots, worst=0) for outcomes in scored.values())
    kinds = {name: error_kinds(outcomes) for name, outcomes in scored.items()}
    totals = {
        name: [sum(n for (_, k), n in c.items() if k == kind) for kind in KINDS] for name, c in kinds.items()
    }
    shares = [(name, *(f"{n:,} ({n / max(sum(ns), 1):.0%})" for n in ns)) for name, ns in totals.items()]
    rule = [
        (f"{name}, above {threshold}", *one_value_rule(outcomes, threshold))
        for name, outcomes in scored.items()
        for threshold in THRESHOLDS
    ]
    pairs = [("joint goals", ours.joint, theirs.joint)]
    pairs += [(slot, ours.slots[slot].accuracy, theirs.slots[slot].accuracy) for slot in slots]
    reductions = [(name, a, b, error_reduction(a, b)) for name, a, b in pairs]
    own = next(iter(kinds.values()))
    return Section(
        "Errors",
        f"On {split}. A missing attribute is labelled but unset, an extraneous one is set but not labelled, and a"
        " false one has another value than its label.",
        [
            Table("Kinds of error, by slot and turn", ("", *KINDS), shares),
            Table(
                "Turns in which every slot has exactly one value",
                ("", "obey the rule", "and are right"),
                rule,
            ),
            Table("Accuracy, and proportional reduction in error", ("", *runs, "reduction"), reductions),
        ],
        {
            "Errors by slot and kind": plots.stacked_bars(
                {k: [own[s, k] for s in slots] for k in KINDS}, slots
            )
        },
    )


def _of_labels(turns: Sequence[LabelledTurn], slots: Sequence[str]) -> Dependencies:
    """Strongest first. Of several accepted values, the first stands for the label."""
    found = dependencies([{slot: values[0] for slot, values in turn.state.items()} for turn in turns], slots)
    return dict(sorted(found.items(), key=lambda item: -item[1].cramers_v))


def _varying(found: Dependencies, slots: Sequence[str]) -> list[str]:
    return [slot for slot in slots if any(slot in pair for pair in found)]


def _p(p: float) -> str:
    return "< 1e-16" if p < 1e-16 else f"{p:.2g}"
