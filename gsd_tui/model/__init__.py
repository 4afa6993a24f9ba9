"""Frozen dataclasses and the pure rules on them."""
