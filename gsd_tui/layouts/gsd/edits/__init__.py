"""Edits of GSD's bookkeeping files. An edit of an existing file replaces spans and keeps every other byte."""
