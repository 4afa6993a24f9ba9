"""Checking a phase against what its plans promised."""
