"""The only code that knows a file format: files in, model out; intent in, edits out."""
