"""Costly studies of the method itself."""
