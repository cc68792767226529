"""Formulas, compositions, the element table, features and hull distances."""
