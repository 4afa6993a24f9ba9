"""A terminal workbench for projects planned with GSD Core or Dalton."""

__version__ = "0.1.0"
