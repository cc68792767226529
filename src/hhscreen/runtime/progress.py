"""Progress with time left: a bar on a terminal, plain log lines elsewhere."""

import logging
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

import rich
from rich.progress import track as track_on_terminal

T = TypeVar("T")
SECONDS_BETWEEN_LINES = 10

logger = logging.getLogger(__name__)


def track(steps: Iterable[T], total: int, label: str) -> Iterator[T]:
    """Yield `steps`, reporting how many of `total` are done."""
    if rich.get_console().is_terminal:
        yield from track_on_terminal(steps, label, total=total, console=rich.get_console())
        return
    start = reported = time.monotonic()
    for done, step in enumerate(steps, 1):
        yield step
        now = time.monotonic()
        if now - reported >= SECONDS_BETWEEN_LINES:
            left = (now - start) / done * (total - done)
            logger.info("%s: %d of %d done, about %s left", label, done, total, duration(left))
            reported = now


def duration(seconds: float) -> str:
    """A time span in the largest unit that it fills twice."""
    for unit, size in (("days", 86_400), ("h", 3_600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} s"
