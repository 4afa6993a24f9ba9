"""GSD Core's `.planning/` folder."""
