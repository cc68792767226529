"""The method's parameters, and its steps from a table of measurements to held-out predictions."""

from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field, NonNegativeInt, model_validator

from hhscreen.chemistry.features import FeatureSet
from hhscreen.ensemble.model import FoldModel, Provenance
from hhscreen.ensemble.training import out_of_fold, train
from hhscreen.ensemble.weighting import Ensembling, Members, score_out_of_fold
from hhscreen.runtime.errors import InputError, did_you_mean
from hhscreen.runtime.fingerprint import fingerprint, rows_fingerprint
from hhscreen.runtime.jobs import Compute
from hhscreen.runtime.settings import Budget, Settings
from hhscreen.selection.fitting import Choice, TechniqueSettings
from hhscreen.selection.search import Search, Selection
from hhscreen.techniques import REGISTRY, technique
from hhscreen.techniques.sisso.variables import VariableSelection, select_variables
from hhscreen.validation.folds import Fold, Splitting, assign_folds, training_folds


class Method(Settings):
    """Every parameter that shapes the ensemble. Pipelines call its steps one by one; studies call `run`."""

    environment: str
    synthetic: bool
    budget: Budget
    seed: NonNegativeInt
    feature_set: FeatureSet
    target_temperature: float = Field(ge=275, le=1500)
    splitting: Splitting
    selection: Selection
    variable_selection: VariableSelection
    techniques: dict[str, TechniqueSettings]
    ensembling: Ensembling
    compute: Compute

    @model_validator(mode="after")
    def _check_techniques(self) -> Self:
        for name in {*self.techniques, *self.ensembling.optimism} - REGISTRY.keys():
            raise ValueError(f"unknown technique {name!r}. {did_you_mean(name, REGISTRY)}")
        if not self.enabled:
            raise ValueError("no technique is enabled")
        return self

    @property
    def enabled(self) -> list[str]:
        return [name for name in REGISTRY if name in self.techniques and self.techniques[name].enabled]

    def select(self, name: str, folds: list[Fold]) -> tuple[list[Choice], pd.DataFrame]:
        """Each fold's choice, and the trials or steps that led to it."""
        settings, known = self.techniques[name], technique(name).options
        for option in settings.start.keys() - set(known):
            raise InputError(f"techniques.{name} has no hyperparameter {option!r}. {did_you_mean(option, known)}")
        if name == "sisso":
            return select_variables(folds, settings, self.variable_selection, self.budget, self.seed, self.compute)
        return Search(name, technique(name), settings, self.selection, self.budget, self.seed).run(folds, self.compute)

    def train(self, name: str, folds: list[Fold], choices: list[Choice]) -> tuple[list[FoldModel], pd.DataFrame]:
        return train(name, self.techniques[name], folds, choices, self.target_temperature, self.seed, self.compute)

    def provenance(self, table: pd.DataFrame, lab_fingerprint: str = "") -> Provenance:
        parameters = self.model_dump_json(include=Method.model_fields.keys() - {"compute"})
        return Provenance(
            self.environment,
            self.synthetic,
            self.target_temperature,
            len(table),
            rows_fingerprint(table),
            lab_fingerprint,
            fingerprint(parameters),
        )

    def run(self, table: pd.DataFrame, elements: pd.DataFrame, outer: np.ndarray | None = None) -> pd.DataFrame:
        """Select, train, weight and calibrate within each outer fold, and predict its test rows."""
        assigned = assign_folds(table, self.feature_set, self.splitting, outer)
        folds = training_folds(table, assigned, elements, self.feature_set)
        trained = [self.train(name, folds, self.select(name, folds)[0]) for name in self.enabled]
        members = Members(
            [model for models, _ in trained for model in models],
            pd.concat(held_out for _, held_out in trained),
            pd.concat(out_of_fold(models, table, assigned, self.target_temperature) for models, _ in trained),
        )
        return score_out_of_fold(members, table, folds, self.ensembling, self.provenance(table))
