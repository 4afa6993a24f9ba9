"""Coding agents: which there are, and one turn with one of them over the Agent Client Protocol."""
