"""Every fold model with its weight and calibration, as one stored object."""
