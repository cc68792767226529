"""The error that users see as one short message, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user can fix. The message names the cause and the remedy."""


def did_you_mean(word: str, options: Iterable[str]) -> str:
    """A sentence that offers the nearest option, or all of them when none is near."""
    names = sorted(options)
    near = get_close_matches(word, names, n=1)
    return f"Did you mean {near[0]!r}?" if near else f"Choose from: {', '.join(names)}."
