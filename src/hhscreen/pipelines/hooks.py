"""Checks that run before any node."""

from kedro.framework.context import KedroContext
from kedro.framework.hooks import hook_impl
from pydantic import ValidationError

from hhscreen.runtime.errors import InputError


class CheckParameters:
    """Refuse a wrong or misspelt parameter. Kedro alone accepts unknown top-level names."""

    @hook_impl
    def after_context_created(self, context: KedroContext) -> None:
        from hhscreen.pipelines.parameters import Parameters

        try:
            Parameters.model_validate(context.config_loader["parameters"])
        except ValidationError as error:
            faults = "\n".join(
                f"  {'.'.join(map(str, fault['loc'])) or 'parameters'}: "
                + fault["msg"].removeprefix("Value error, ")
                for fault in error.errors()
            )
            raise InputError(f"Correct these parameters, in conf/ or after --params:\n{faults}") from error
