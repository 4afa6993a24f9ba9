"""Running a command in the app: its form, its thread, and its entry in the log."""
