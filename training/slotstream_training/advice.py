"""The report that ends a training run: the scores, and what would raise them."""

from collections.abc import Iterator

from slotstream.schema import Schema
from slotstream_training.evaluation.report import Report

# A slot is weak if it follows fewer of its label's changes than this.
_GOOD = 0.95
_MOST_SLOTS = 3
_ENOUGH_EXAMPLES, _ENOUGH_TEXTS, _ENOUGH_DIALOGUES, _ENOUGH_TURNS = 5, 20, 100, 200


def advise(schema: Schema, report: Report, measured_on: str, real_dialogues: int) -> str:
    """`real_dialogues` is the number of labelled dialogues that the model was trained on."""
    synthetic = "synthetic" in measured_on
    lines = [f"Joint goal accuracy {report.joint:.3f} over {report.turns} turns, measured on {measured_on}."]
    if report.requested and schema.requestable:
        lines.append(f"Requests are right in {report.requested.accuracy:.3f} of the turns.")
    if synthetic:
        lines.append(
            "Expect less in use. For a score that you can trust, put labelled dialogues in dev.jsonl."
        )
    else:
        lines.append("These dialogues also chose the best epoch; `slotstream evaluate` scores a test split.")
        if report.turns < _ENOUGH_TURNS:
            lines.append("With so few turns, the score is rough.")

    scores = {name: report.slots[name] for name in schema.slots if name in report.slots}
    changing = sorted((s.on_change, name) for name, s in scores.items() if s.on_change is not None)
    if weak := [pair for pair in changing if pair[0] < _GOOD][:_MOST_SLOTS]:
        lines += ["", "The weakest slots, in the turns that change them:"]
    for share, name in weak:
        lines.append(f"  {name}: {share:.2f} of {scores[name].changes} right")
        if not synthetic and (error := next((e for e in report.worst if e.slot == name), None)):
            wanted = " or ".join(error.expected) or "nothing"
            lines.append(f"    {error.user[:80]!r} gave {error.predicted or 'nothing'}, not {wanted}")
        mends = list(_mends(schema, name)) or ["add labelled dialogues that set and change it to train.jsonl"]
        lines += [f"    - {mend}" for mend in mends]
    if unmeasured := [name for name in schema.slots if name not in {name for _, name in changing}]:
        lines += ["", f"Not measured, as no turn sets them: {', '.join(unmeasured)}."]
    if real_dialogues < _ENOUGH_DIALOGUES:
        learned = f"only {real_dialogues}" if real_dialogues else "no"
        lines += ["", f"It learned from {learned} real dialogues. Adding some to train.jsonl helps most."]
    return "\n".join(lines)


def _mends(schema: Schema, name: str) -> Iterator[str]:
    slot = schema.slots[name]
    examples = sum(f"]({name})" in example for example in schema.examples)
    # Listed values are always matched, so only those in examples teach a text slot to find new ones.
    if slot.type == "text" and examples < _ENOUGH_TEXTS:
        yield f"add `examples` that mark it as [words]({name}), with varied, unlisted values; it has {examples}"
    elif examples < _ENOUGH_EXAMPLES:
        yield f"add `examples` that mark it as [words]({name}); it has {examples}"
    if slot.type == "list" and not slot.synonyms:
        yield "add `synonyms`: other words for its values"
    if not slot.names:
        yield "add `names`: what people call it"
    if not slot.questions:
        yield "add `questions`: how your bot asks for it"
