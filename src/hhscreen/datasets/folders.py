"""Folders that are read whole, and never written."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from kedro.io import AbstractDataset, DatasetError

from hhscreen.measurements.lab import LabData, read_folder
from hhscreen.measurements.sources import obtain
from hhscreen.planning.history import Suggestion, read_suggestion


class _Folder(AbstractDataset):
    def __init__(self, *, path: str, metadata: dict | None = None) -> None:
        self._path, self.metadata = Path(path), metadata

    def load(self) -> Any:
        raise NotImplementedError

    def save(self, data: Any) -> NoReturn:
        raise DatasetError(f"{self._path} is read-only")

    def _describe(self) -> dict[str, Any]:
        return {"path": self._path}


class LabFilesDataset(_Folder):
    """The lab's measurements, sample status and hull distances. An empty folder loads empty tables."""

    def load(self) -> LabData:
        lab = read_folder(self._path)
        lab.raise_errors()
        return lab


class PublicSourcesDataset(_Folder):
    """A function that gives the checked files' paths, so that a study without public data fetches nothing."""

    def load(self) -> Callable[[], dict[str, Path]]:
        return partial(obtain, self._path)


class HistoryDataset(_Folder):
    """Every version of a versioned suggestion, oldest first."""

    def load(self) -> list[Suggestion]:
        return [read_suggestion(path) for path in sorted(self._path.glob(f"*/{self._path.name}"))]
