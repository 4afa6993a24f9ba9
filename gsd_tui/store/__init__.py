"""Guarded reads, locks, atomic multi-file writes, undo and file watching."""
