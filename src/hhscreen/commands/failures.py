"""Faults that a user can fix end in one short message; any other keeps its traceback."""

import errno
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager

from hhscreen.runtime.errors import InputError

_REMEDIES = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), "Free some space, and run again"),
    **dict.fromkeys((errno.EACCES, errno.EROFS), "Run in a folder that you may read and write"),
}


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
    if isinstance(error, OSError) and error.errno in _REMEDIES:
        where = f" ({error.filename})" if error.filename else ""
        return f"{os.strerror(error.errno)}{where}. {_REMEDIES[error.errno]}; earlier results are intact."
    if type(error).__name__ == "VersionNotFoundError":  # by name, since `predict` does not import Kedro
        dataset = re.search(r"filepath=\D*?Path\('(.*?)'", str(error))
        return f"{dataset[1] if dataset else 'An input'} has not been made yet. Run `kedro run` in this environment."
    return _explain(error.__cause__)
