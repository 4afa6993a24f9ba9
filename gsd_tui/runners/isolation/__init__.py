"""The parts of a scratch copy and of the fence around it."""
