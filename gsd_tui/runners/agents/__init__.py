"""Coding agents: which there are, and a session with one of them over the Agent Client Protocol."""
