"""Every top-level parameter. conf/base says what each means."""

from typing import Any

from pydantic import ValidationError

from hhscreen.ensemble.study import Method
from hhscreen.evaluation.settings import Evaluation
from hhscreen.measurements.hull_services import HullServices
from hhscreen.planning.settings import Planning
from hhscreen.runtime.errors import InputError
from hhscreen.runtime.settings import Settings
from hhscreen.screening.settings import Screening
from hhscreen.space.settings import Constraints, SpaceSettings


class Data(Settings):
    use_public: bool


class Parameters(Method):
    data: Data
    space: SpaceSettings
    constraints: Constraints
    screening: Screening
    hull_refresh: HullServices
    planning: Planning
    evaluation: Evaluation


def validated(values: dict[str, Any]) -> Parameters:
    try:
        return Parameters.model_validate(values)
    except ValidationError as error:
        faults = "".join(
            f"\n  {'.'.join(map(str, fault['loc'])) or 'parameters'}: {fault['msg'].removeprefix('Value error, ')}"
            for fault in error.errors()
        )
        raise InputError(f"Correct these parameters, in conf/ or on the command line:{faults}") from error
