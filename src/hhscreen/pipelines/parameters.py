"""Every top-level parameter. conf/base says what each means."""

from hhscreen.ensemble.study import Method
from hhscreen.measurements.hull_services import HullServices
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
