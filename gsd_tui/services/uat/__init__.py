"""Acceptance testing by a person: listing, starting, answering and accepting."""
