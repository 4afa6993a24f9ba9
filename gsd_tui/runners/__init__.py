"""Other programs and what they change: shell commands, git, scratch copies and coding agents."""
