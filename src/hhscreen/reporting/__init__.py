"""Figures, the HTML report and terminal output. Data goes in; nothing here computes a result."""
