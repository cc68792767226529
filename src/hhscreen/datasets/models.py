"""Fold models and ensembles in the pickle-free stored format."""

from pathlib import Path, PurePosixPath
from typing import Any

from kedro.io import AbstractVersionedDataset, Version

from hhscreen.datasets.atomic import Atomic
from hhscreen.ensemble import storage
from hhscreen.ensemble.model import Ensemble


class ModelsDataset(Atomic, AbstractVersionedDataset):
    """Anything that `hhscreen.ensemble.storage` stores."""

    def __init__(self, *, filepath: str, version: Version | None = None, metadata: dict | None = None):
        super().__init__(PurePosixPath(filepath), version)
        self.metadata = metadata

    def load(self) -> Any:
        return storage.read(Path(self._get_load_path()))

    def _write(self, data: Any) -> None:
        storage.write(data, self._draft)

    def _exists(self) -> bool:
        return bool(self.list_versions())

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self._filepath, "version": self._version}


class EnsembleDataset(ModelsDataset):
    """The newest ensemble, or with `released`, the one inside the package until the user trains one."""

    def __init__(self, *, filepath: str, released: bool = False, **options: Any):
        super().__init__(filepath=filepath, **options)
        self._released = released

    def load(self) -> Ensemble:
        use_released = self._released and not self.list_versions()
        return storage.load_ensemble(storage.RELEASED_ENSEMBLE if use_released else Path(self._get_load_path()))
