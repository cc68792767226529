"""kedro-datasets' file formats, saved so that a kill or a full disk never leaves a partial version."""

from pathlib import Path, PurePosixPath
from typing import Any, ClassVar

import pandas as pd
from kedro_datasets import json, pandas, plotly, text

from hhscreen.runtime.files import RELEASED, atomic_path
from hhscreen.runtime.spreadsheets import MAY_BE_UNKNOWN, for_spreadsheet


class Atomic:
    """Has a dataset write to a draft, which then takes the version's place.

    From then on it loads that version, so that another run in the same folder cannot slip in its own.
    """

    _draft: Path
    _saved: str | None = None

    def save(self, data: Any) -> None:
        target = Path(super()._get_save_path())  # type: ignore[misc]
        with atomic_path(target) as self._draft:
            self._write(data)
        self._saved = target.parent.name

    def resolve_load_version(self) -> str | None:
        return self._saved or super().resolve_load_version()  # type: ignore[misc]

    def _write(self, data: Any) -> None:
        super().save.__wrapped__(self, data)  # type: ignore[misc]

    def _get_save_path(self) -> PurePosixPath:
        return PurePosixPath(self._draft.as_posix())


def path_of(dataset: Any) -> Path:
    """The file that a versioned dataset would load."""
    return Path(dataset._get_load_path()).resolve()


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

    def load(self) -> pd.DataFrame:
        """Numbers come back as numbers."""
        table = super().load()
        names = table.columns.intersection(MAY_BE_UNKNOWN)
        return table.assign(**{name: pd.to_numeric(table[name], errors="coerce") for name in names})

    def _write(self, data: pd.DataFrame) -> None:
        super()._write(for_spreadsheet(data))


class JSONDataset(Atomic, json.JSONDataset):
    pass


class PlotlyDataset(Atomic, plotly.JSONDataset):
    pass


class TextDataset(Atomic, text.TextDataset):
    def __init__(self, *, filepath: str, **options: Any):
        encoding = {"encoding": "utf-8"}
        super().__init__(filepath=filepath, fs_args={"open_args_load": encoding, "open_args_save": encoding}, **options)


class ExcelDataset(Atomic, pandas.ExcelDataset):
    """Named tables as the sheets of a workbook."""

    DEFAULT_LOAD_ARGS: ClassVar[dict[str, Any]] = {"sheet_name": None, "engine": "calamine"}

    def _write(self, data: dict[str, pd.DataFrame]) -> None:
        super()._write({name: for_spreadsheet(table) for name, table in data.items()})
