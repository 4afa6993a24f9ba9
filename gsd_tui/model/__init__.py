"""Immutable values and the pure rules on them."""
