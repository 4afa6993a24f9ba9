"""Drafting: write a draft, check it, show the diff, apply it."""
