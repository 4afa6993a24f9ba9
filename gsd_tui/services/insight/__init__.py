"""Use cases that check a project and explain it."""
