"""Async jobs: showing their manifests, and what the user may do about one that has ended."""
