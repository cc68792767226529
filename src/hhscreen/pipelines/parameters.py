"""Every top-level parameter. Each block's fields are documented where its class is defined."""

from pydantic import Field, NonNegativeInt

from hhscreen.chemistry.features import FeatureSet
from hhscreen.runtime.jobs import Compute
from hhscreen.runtime.settings import Budget, Settings


class Parameters(Settings):
    environment: str
    synthetic: bool
    budget: Budget
    seed: NonNegativeInt
    target_temperature: float = Field(ge=250, le=1500)
    compute: Compute
    feature_set: FeatureSet
