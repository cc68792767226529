"""`hhscreen init`."""

import shutil
from pathlib import Path

from hhscreen.runtime.errors import InputError
from hhscreen.runtime.files import packaged_conf

PROJECT = """\
# Marks this folder as a Kedro project whose code is the installed hhscreen.
[tool.kedro]
package_name = "hhscreen"
project_name = "hhscreen"
kedro_init_version = "{kedro}"
source_dir = "."
"""


def init(folder: Path) -> None:
    """Make a study folder with conf/ and data/. Run `hhscreen run` in it."""
    from importlib.metadata import version

    if folder.is_file() or any((folder / name).exists() for name in ("conf", "pyproject.toml")):
        raise InputError(f"{folder} already holds a project, or is a file. Choose another folder.")
    for source in packaged_conf().rglob("*.yml"):
        if source.parent.name != "local":
            target = folder / "conf" / source.relative_to(packaged_conf())
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)  # without the modes, which a read-only install would pass on
    for name in ("conf/local", "data/01_raw"):
        (folder / name).mkdir(parents=True, exist_ok=True)
    (folder / ".telemetry").write_text("consent: false\n")
    (folder / "pyproject.toml").write_text(PROJECT.format(kedro=version("kedro")))
    print(f"Made {folder}. In it, put your files in data/01_raw, and run `hhscreen run --pipeline=screening`.")
