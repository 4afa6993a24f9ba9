"""The Textual app. It holds no rules and reaches files only through services."""
