"""A report as text."""

from collections.abc import Iterator, Mapping

from slotstream_training.evaluation.featured import Featured
from slotstream_training.evaluation.report import Error, Report
from slotstream_training.tables import Table, printable


def sections(report: Report, without_energy: Report, featured: Mapping[str, Featured]) -> Iterator[str]:
    yield f"Joint goal accuracy {report.joint:.4f} ({report.right}/{report.turns})"
    ours, theirs = _overall(report), _overall(without_energy)
    rows = [(name, figure, theirs[name]) for name, figure in ours.items() if figure is not None]
    yield str(Table("Overall", ("", "as served", "no energy loop"), rows))
    slots = [(name, s.accuracy, s.on_change, s.changes) for name, s in report.slots.items()]
    yield str(Table("Slots", ("", "accuracy", "when it changes", "changes"), slots))
    updates = [(kind, f.precision, f.recall, f.f1, f.count) for kind, f in report.updates.items()]
    yield str(Table("Updates", ("", "precision", "recall", "F1", "labelled"), updates))
    if featured:
        official = [(name, f.accuracy, f.l2, f.count) for name, f in featured.items()]
        yield str(
            Table("DSTC featured metrics (schedule 2, scheme A)", ("", "accuracy", "L2", "N"), official)
        )
    if report.worst:
        lines = (printable(line) for error in report.worst for line in _describe(error))
        yield "\n".join(["Worst errors (confident and lasting)", *lines])


def _overall(report: Report) -> dict[str, float | None]:
    return {
        "joint goal accuracy": report.joint,
        "  in turns with a change": report.joint_on_change,
        "joint L2": report.l2,
        "calibration error, filled slots": report.calibration.slots,
        "calibration error, joint": report.calibration.joint,
        "requested slots, whole set": report.requested.accuracy if report.requested else None,
        "requested slots, F1": report.requested.names.f1 if report.requested else None,
        "search method": report.method,
    }


def _describe(error: Error) -> Iterator[str]:
    yield (
        f"  {error.dialogue}, turn {error.turn}: {error.slot} is {error.predicted or 'unset'}"
        f" ({error.confidence:.2f}), labelled {' or '.join(error.expected) or 'unset'}; turns wrong: {error.lasts}"
    )
    if error.system:
        yield f"    system: {error.system}"
    yield f"    user:   {error.user}"
