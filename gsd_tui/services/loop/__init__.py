"""The task loop: select, prepare, implement, test, complete."""
