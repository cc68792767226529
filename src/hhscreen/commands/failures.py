"""Faults that a user can fix end in one short message; any other keeps its traceback."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from hhscreen.runtime.errors import InputError


@contextmanager
def short_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        message = _explain(error)
        if message is None:
            raise
        print(f"Error: {message}", file=sys.stderr)
        raise SystemExit(1) from error


def _explain(error: BaseException | None) -> str | None:
    """Kedro wraps what nodes and datasets raise, so follow the chain of causes."""
    if error is None:
        return None
    if isinstance(error, InputError):
        return str(error)
    return _explain(error.__cause__)
