"""One task's run."""
