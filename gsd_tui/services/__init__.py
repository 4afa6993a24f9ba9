"""One module per use case. Each emits events and asks for decisions through `dialog.Dialog`."""
