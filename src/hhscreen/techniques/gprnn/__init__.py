"""GPR-NN: a network whose neurons have fixed weights and activation curves found by Gaussian process."""

from hhscreen.techniques.gprnn._regressor import GPRNNRegressor

__all__ = ["GPRNNRegressor"]
