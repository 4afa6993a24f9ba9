"""Real agents take a phase from planned to UAT, offline, against the scripted model."""

import json

import pytest

from tests.runners.repositories import git
from tests.scripted import five_plans
from tests.scripted.offline import AGENTS, run_offline
from tests.support import status

pytestmark = pytest.mark.external

OWNER = """
    gsd-tui run --agent {agent} --permit edit --permit execute --yes --detach >&2
    gsd-tui runs wait >&2; echo $?
    gsd-tui runs list --json
    gsd-tui runs say 01-02 Leave the test as it was, and cap the fee >&2
    gsd-tui runs accept 01-03 >&2
    gsd-tui runs wait >&2; echo $?
    gsd-tui runs list --json
"""


@pytest.mark.parametrize(("agent", "bubblewrap"), list(zip(AGENTS, [True, False, True], strict=True)))
def test_five_plans_go_through_review_to_uat(tmp_path, agent, bubblewrap):
    root = five_plans.project(tmp_path / "shed")
    argv = ["sh", "-c", OWNER.format(agent=agent)]
    run = run_offline(agent, five_plans.script(), argv, root, bubblewrap=bubblewrap, home=tmp_path / "home")
    parked, before, finished, after = map(json.loads, run.stdout.splitlines())
    runs = {each["task"]: each for each in before["runs"]}
    states = [runs[task]["state"] for task in sorted(runs)]
    assert (parked, states) == (5, ["landed", "held", "held", "landed", "landed"]), run.stderr
    assert "tests/test_fees.py" in runs["01-02"]["reasons"][0]
    assert (finished, {(each["state"], each["proof"]) for each in after["runs"]}) == (0, {("landed", "proven")}), (
        run.stderr
    )
    assert all(each["tokens"] for each in after["runs"])
    assert all(name in git(root, "show", "HEAD:README.md") for name in ("See `find`", "See `as_csv`"))
    (answered,) = [json.dumps(request) for request in run.requests if "cap the fee" in json.dumps(request)][:1]
    assert "The fee test passes now." in answered, "the words went into the same session"
    assert status(root)["phases"][0]["verification"] == "human_needed"
    assert run.survivors == []
