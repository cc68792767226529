"""Nodes from plain functions: an argument's name is the dataset that it loads."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any

from kedro.pipeline import Node, Pipeline

from hhscreen.pipelines.parameters import Parameters


def step(function: Callable, outputs: str | list[str] | None, /, **given: Any) -> Node:
    """`parameters` arrives validated. A string in `given` that starts with @ renames an input; others are bound."""
    renamed = {name: value[1:] for name, value in given.items() if isinstance(value, str) and value.startswith("@")}
    bound = {name: value for name, value in given.items() if name not in renamed}
    arguments = signature(function).parameters
    inputs = {name: name for name, a in arguments.items() if name not in bound and a.kind != a.VAR_KEYWORD}

    @wraps(function)
    def run(**loaded: Any) -> Any:
        if "parameters" in loaded:
            loaded["parameters"] = Parameters.model_validate(loaded["parameters"])
        return function(**loaded, **bound)

    run.__signature__ = signature(lambda **loaded: None)  # type: ignore[attr-defined]
    return Node(run, inputs | renamed, outputs, name=function.__name__)


def in_namespace(nodes: list[Node], namespace: str, own: tuple[str, ...] = ()) -> Pipeline:
    """The nodes' outputs, and the inputs in `own`, get the namespace's prefix. Other inputs are shared."""
    pipeline = Pipeline(nodes)
    return Pipeline(pipeline, namespace=namespace, inputs=pipeline.inputs() - {"parameters", *own})
