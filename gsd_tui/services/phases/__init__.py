"""Keeping phases and their tasks in order: refreshing the roadmap, reviewing and closing a phase, editing tasks."""
