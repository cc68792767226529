"""Every package under `hhscreen.pipelines` is a pipeline of its name."""

from importlib import import_module
from pkgutil import iter_modules

from kedro.pipeline import Pipeline

from hhscreen import pipelines

ON_REQUEST = {"evaluation", "hull_refresh", "planning"}


def register_pipelines() -> dict[str, Pipeline]:
    named = {
        module.name: import_module(f"{pipelines.__name__}.{module.name}").create_pipeline()
        for module in iter_modules(pipelines.__path__)
        if module.ispkg
    }
    return named | {"__default__": Pipeline([named[name] for name in named.keys() - ON_REQUEST])}
