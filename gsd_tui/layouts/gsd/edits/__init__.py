"""Edits of GSD's bookkeeping files. Each replaces spans, keeps every other byte, and can be made twice."""
