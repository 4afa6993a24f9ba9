"""The screens that open over the workbench. Each returns an answer, and its caller acts on it."""
