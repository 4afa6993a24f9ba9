"""Use cases that explain a project: doctor, trace and search."""
