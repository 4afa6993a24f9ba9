"""One table of what a user can ask for. It feeds the command line, the palette, the forms and the docs."""
