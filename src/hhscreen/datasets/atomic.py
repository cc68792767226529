"""kedro-datasets' file formats, saved so that a kill or a full disk never leaves a partial version."""

from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd
from kedro_datasets import json, pandas, plotly, text

from hhscreen.runtime.files import RELEASED, atomic_path
from hhscreen.runtime.spreadsheets import inert


class Atomic:
    """Has the dataset class after it write to a draft, which then takes the version's place."""

    _draft: Path

    def save(self, data: Any) -> None:
        with atomic_path(Path(super()._get_save_path())) as self._draft:  # type: ignore[misc]
            super().save.__wrapped__(self, self._prepare(data))  # type: ignore[misc]

    def _prepare(self, data: Any) -> Any:
        return data

    def _get_save_path(self) -> PurePosixPath:
        return PurePosixPath(self._draft.as_posix())


class ParquetDataset(Atomic, pandas.ParquetDataset):
    """A table that later nodes read, with its types kept.

    Until a version is saved it loads the package's `released` CSV file of that name, if one is given,
    or an empty table if it is `optional`.
    """

    def __init__(self, *, filepath: str, released: str | None = None, optional: bool = False, **options: Any):
        super().__init__(filepath=filepath, **options)
        self._released, self._optional = released, optional

    def load(self) -> pd.DataFrame:
        if self._released and not self.exists():
            return pd.read_csv(RELEASED / self._released)
        return pd.DataFrame() if self._optional and not self.exists() else super().load()


class CSVDataset(Atomic, pandas.CSVDataset):
    """A table for people, safe to open in a spreadsheet."""

    def _prepare(self, data: pd.DataFrame) -> pd.DataFrame:
        return inert(data)


class JSONDataset(Atomic, json.JSONDataset):
    pass


class PlotlyDataset(Atomic, plotly.JSONDataset):
    pass


class TextDataset(Atomic, text.TextDataset):
    pass
