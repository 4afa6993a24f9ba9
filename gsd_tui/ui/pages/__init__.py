"""What the panes say about a project: the model in, blocks out."""
