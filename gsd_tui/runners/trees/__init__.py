"""The trees of a run.

When a run begins, the contents of the project are kept: that is its *start* (`start.py`), the run's one baseline. An
implementer works in a *copy* of the start (`copy.py`), and what differs there afterwards is the *work* (`work.py`).
The work holds the bytes of both sides, so it needs neither of them any more.

A *tree under test* (`tested.py`) is a start with chosen changes on top, in which commands run as they would in the
project. The work lands (`merging.py`) in one write that can be undone. If the project has moved on, the start catches
up, the work is merged onto it, and both are tested again first.
"""
