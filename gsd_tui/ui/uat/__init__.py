"""The UAT screen."""
