"""The parameters of the evaluation pipeline."""

from pathlib import Path

from pydantic import NonNegativeInt, PositiveInt

from hhscreen.runtime.settings import Budget, Settings


class Coupling(Settings):
    table: Path | None  # the user's own; none means the measurements
    target: str
    subset: str | None
    group: str | None
    terms: list[NonNegativeInt]
    repeats: dict[Budget, PositiveInt]


class Evaluation(Settings):
    budget: Budget  # of the searches inside the ladder and the ablations
    resamples: PositiveInt
    random_splits: PositiveInt
    replay_starts: PositiveInt
    coupling: Coupling
