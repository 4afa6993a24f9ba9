"""The structure of a Markdown file with its spans, and edits that replace only those spans."""
