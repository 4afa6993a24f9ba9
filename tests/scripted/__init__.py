"""Scripted peers for tests: an agent that misbehaves, and a model for real agents to talk to."""
