"""Files that appear whole or not at all, and the files released inside the package."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

PACKAGE = Path(__file__).parents[1]
RELEASED = PACKAGE / "released"


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """A path to write beside `target`, which takes its place only if the block succeeds."""
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{uuid4().hex}.{target.name}")
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def study_folder() -> Path:
    """The Kedro project that holds the working directory, as it does a notebook's; else that directory."""
    here = Path.cwd()
    return next((folder for folder in (here, *here.parents) if (folder / "conf/base").is_dir()), here)


def packaged_conf() -> Path:
    """The wheel holds the configuration; in a checkout it lies beside `src`."""
    return PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parents[1] / "conf"


def data_folder(env: str | None = None) -> Path:
    """Where conf/*/globals.yml put an environment's outputs."""
    return study_folder() / "data" / ("" if env in (None, "default") else str(env))


def newest_version(dataset: str, env: str | None = None) -> Path | None:
    """Of a versioned dataset's file, without the seconds that starting Kedro takes. Versions are timestamps."""
    return max((data_folder(env) / dataset).glob(f"*/{Path(dataset).name}"), default=None)
