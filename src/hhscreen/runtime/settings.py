"""The base of every parameters block."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, model_validator

from hhscreen.runtime.errors import did_you_mean

Budget = Literal["quick", "standard", "full"]


class Settings(BaseModel):
    """Validated, immutable parameters. A misspelt name is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _name_unknown_parameters(cls, values: Any) -> Any:
        for name in values if isinstance(values, dict) else ():
            if name not in cls.model_fields:
                raise ValueError(f"unknown parameter {name!r}. {did_you_mean(str(name), cls.model_fields)}")
        return values
