"""Plotly figures: a table goes in, and a figure comes out."""
