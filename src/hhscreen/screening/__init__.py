"""The exact top lists of a space too large to build. docs/screening.md explains the method."""
