"""Timing and printing."""

import time
from collections.abc import Callable, Iterable, Sequence
from statistics import median
from typing import TypeVar

T = TypeVar("T")


def median_ms(action: Callable[[T], object], items: Iterable[T], seconds: float) -> float:
    """Stops when the items or the time run out."""
    times, end = [], time.perf_counter() + seconds
    for item in items:
        began = time.perf_counter()
        action(item)
        times.append((now := time.perf_counter()) - began)
        if now > end:
            break
    return 1e3 * median(times)


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """In Markdown, row by row as they are measured."""

    def show(cell: object) -> str:
        return (f"{cell:,.0f}" if cell >= 100 else f"{cell:.2f}") if isinstance(cell, float) else str(cell)

    print(f"\n{title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(show, row))} |", flush=True)
