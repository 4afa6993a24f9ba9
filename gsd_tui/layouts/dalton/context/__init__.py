"""Prepare: from a task to the files that it may edit."""
