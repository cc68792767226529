"""The screened space: its elements, concentrations, constraints and counts."""
