"""Running a command in the app: its form, its thread, and the Dialog that it talks through."""
