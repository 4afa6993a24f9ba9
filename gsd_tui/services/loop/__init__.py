"""The commands that run a task in the foreground, under Dalton's contract. The run itself is in `services.runs`."""
