"""`run`: a batch of tasks that goes on while its owner is away.

The sheet asks everything first (`choosing`, `sheet`, `asking`). `starting` then queues a run for each task with those
answers, and starts one detached process for the batch. That process (`scheduler`) advances each run in a thread when
its dependencies have landed, and ends once nothing more can go on without the owner. An answer makes a run due again,
and whoever gave it calls `starting.resume`, which starts the process anew.

There is no daemon and no port. A batch is a folder (`folder`) that its process holds a lock on, and the runs' own
folders say where each task stands (`progress`). So the shell (`following`) and the app only read files, and a process
that is killed loses nothing but the step that it was in.
"""
