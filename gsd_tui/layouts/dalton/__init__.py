"""Dalton's `planning/` folder."""
