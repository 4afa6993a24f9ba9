"""Finding out by experiment whether a task's tests test its work. `experiments` has the overview."""
