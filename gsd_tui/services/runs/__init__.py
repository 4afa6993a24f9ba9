"""One task's run, from its start to its landing.

A run is a folder in our state folder, which no project or implementer can write:

    run.json       the record: its state, its policy, and what has been done and decided so far
    summary.json   the few fields that lists and the inbox show, read by `services.run_index`
    events.jsonl   what happened, in order, the agent's transcript included
    test.log       the output of its last experiments
    replies/       what others have to tell it, one file each
    trees/         the project as it was at the start, the implementer's copy, and the tree under test
    owner.lock     held by the one process that may write all of the above, but for `replies/`

Its states are those of `RunState`:

    queued -> working -> testing -> landed
                 ^          |
                 +----------+--> held, failed or stopped, and from there back to queued

To advance a run is to take its lock and go through three steps: `implementing`, `testing` and `landing`. Each first
looks at what the record says is done already, so there is one way forward for a new run, an answered one and one that
was killed. A step that needs a person calls `Run.ask`. The question is saved, and put to whoever started the command.
If nobody answers, `Parked` unwinds the steps and the lock is released, so no process waits for a person. An answer is
stored under the question's id, and is found there when the step comes by again. The id covers all that was asked, so a
yes never passes to other work. Only an agent's request for permission keeps a process, since the agent is still alive.

The work is either in the project, where the owner does it by hand, or in a copy. A copy's work is merged with whatever
the project has become, tested, and only then written to the project, in the same write as its record.
"""
