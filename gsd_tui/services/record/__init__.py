"""What goes to an implementer, what is written of its work, and how that reaches git."""
