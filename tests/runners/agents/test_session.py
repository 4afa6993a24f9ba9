import json
import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest

from gsd_tui.model.agent import Agent, AgentUpdate, PermissionRequest, SessionState, Usage
from gsd_tui.model.errors import Cancelled, GsdError, UsageError
from gsd_tui.runners.agents.place import Listener, Place
from gsd_tui.runners.agents.session import AgentSession, Limits
from gsd_tui.runners.agents.updates import MAX_SHOWN_CHARACTERS
from gsd_tui.runners.agents.wire import MAX_LOG_BYTES, MAX_MESSAGE_BYTES
from gsd_tui.runners.fence import Fence
from gsd_tui.store.settings import settings_file
from tests.clocks import ClockAfter, StillClock
from tests.processes import running
from tests.runners.copies import PROTECTIONS, offer_bubblewrap, working_copy
from tests.scripted import acp_agent
from tests.support import REPOSITORY, wait_until, write_files

RUN_LS = {"title": "List", "kind": "execute", "rawInput": {"command": "ls"}}


class Bench:
    def __init__(self, folder):
        self.root = write_files(folder / "project", {"a.txt": "a"})
        self.copy = working_copy(self.root)
        self.log = folder / "agent.log"
        # Not the folder itself, which bubblewrap has among its arguments.
        self.mark = f"{folder}/left-behind"
        self.updates = []
        self.requests = []
        self.cancel = threading.Event()
        self.state = SessionState()
        self.words = []
        self.patience = 0

    @contextmanager
    def session(self, script, *, decide=lambda: True, silence_limit=60, on_update=None, profile="", **changes):
        agent = replace(Agent("scripted", "Scripted", acp_agent.scripted(script), installed=True), **changes)
        listener = Listener(
            on_update=on_update or self.updates.append,
            on_permission=lambda request: self.requests.append(request) or decide(),
            on_state=lambda state: setattr(self, "state", state),
            words=lambda: [self.words.pop(0)] if self.words else [],
            cancel=self.cancel,
        )
        with Fence(self.root, self.copy) as fence:
            environment = {**os.environ, **fence.env}
            place = Place(fence.cwd, self.copy.path, environment, self.log, fence.wrapper, fence.names_real_project)
            limits = Limits(silence_limit, self.patience)
            with closing(AgentSession(agent, place, listener, limits, self.state, profile)) as session:
                yield session

    def run(self, *steps, on="session/prompt", script=None, **options):
        with self.session({**(script or {}), on: steps}, **options) as session:
            return session.turn("The brief")

    def sent(self, method):
        """The parameters of each such request, from the agents that took the step `keep_received`."""
        lines = (self.copy.path / "received").read_text().splitlines()
        return [message["params"] for message in map(json.loads, lines) if message.get("method") == method]

    @property
    def prompts(self):
        return [params["prompt"][0]["text"] for params in self.sent("session/prompt")]

    @property
    def said(self):
        return "".join(update.text for update in self.updates if update.kind == "message")


@pytest.fixture
def bench(tmp_path, monkeypatch):
    offer_bubblewrap(monkeypatch, False)
    bench = Bench(tmp_path)
    yield bench
    assert running(bench.mark) == []


def test_messages_thoughts_plans_and_tool_calls_arrive_in_order_as_plain_text(bench):
    plan = [{"content": "Edit\nit", "priority": "high", "status": "in_progress"}]
    title = f"Read {bench.copy.path}/a.txt"
    bench.run(
        ["noise", "stdout", "A banner that is not JSON"],
        ["update", {"sessionUpdate": "agent_thought_chunk", "content": {"type": "text", "text": "Hm"}}],
        ["update", {"sessionUpdate": "plan", "entries": plan}],
        ["update", {"sessionUpdate": "from_the_future"}],
        ["update", {"sessionUpdate": "tool_call", "toolCallId": "7", "title": title}],
        ["update", {"sessionUpdate": "tool_call_update", "toolCallId": "7", "rawInput": {"path": "a.txt"}}],
        ["update", {"sessionUpdate": "tool_call_update", "toolCallId": "7", "status": "completed"}],
        ["say", "Done\x1b[2J"],
    )
    assert bench.updates == [
        AgentUpdate("thought", "Hm"),
        AgentUpdate("plan", "[>] Edit it", "plan"),
        AgentUpdate("tool", "Read a.txt", "tool:7", "pending"),
        AgentUpdate("tool", "Read a.txt", "tool:7", "completed"),
        AgentUpdate("message", "Done\ufffd[2J"),
    ]
    assert "A banner" in bench.log.read_text()


def test_the_agent_gets_the_copy_its_mode_and_the_brief(bench):
    write_files(bench.copy.path, {"AGENTS.md": ""})
    bench.run(["tell_received"], mode="careful")
    sent = {message["method"]: message["params"] for message in json.loads(bench.said)}
    assert list(sent) == ["initialize", "session/new", "session/set_mode", "session/prompt"]
    assert (sent["session/new"]["cwd"], sent["session/set_mode"]["modeId"]) == (str(bench.copy.path), "careful")
    assert sent["session/prompt"]["prompt"][0]["text"] == "The brief\n\nThe project's conventions are in: AGENTS.md."


def test_an_agent_that_will_not_turn_its_prompts_on_gets_no_task(bench):
    script = {"session/set_mode": [["fail", -32602, "No such mode"]]}
    assert "No such mode" in bench.run(["say", "At work"], script=script, mode="careful").problem
    assert bench.said == ""


@pytest.mark.parametrize("allowed", [True, False])
def test_a_request_shows_what_earlier_updates_said_and_is_answered_once_only(bench, allowed):
    diff = {"type": "diff", "path": f"{bench.copy.path}/a.txt", "oldText": "a", "newText": f"see {bench.root}"}
    call = {"sessionUpdate": "tool_call", "toolCallId": "1", "title": "Edit", "kind": "edit", "content": [diff]}
    bench.run(["update", call], ["ask", {}], decide=lambda: allowed)
    detail = f"--- a.txt\n+++ a.txt\n@@ -1 +1 @@\n-a\n+see {bench.root}\n"
    assert bench.requests == [PermissionRequest("Edit", "edit", detail, ("a.txt",))]
    assert bench.said == ("id-allow_once" if allowed else "id-reject_once")


def test_without_bubblewrap_a_request_that_names_the_real_project_is_refused(bench):
    (bench.copy.path / "way").symlink_to(bench.root)
    bench.run(
        ["ask", {"kind": "execute", "rawInput": {"command": f"echo x >'{bench.root}/a.txt'"}}],
        ["ask", {"kind": "edit", "locations": [{"path": f"{bench.root}/a.txt"}]}],
        ["ask", {"kind": "edit", "locations": [{"path": "way/a.txt"}]}],
        ["ask", {"toolCallId": "2", "kind": "execute", "rawInput": {"command": ["ls", f"{bench.root}-other"]}}],
    )
    assert bench.said == "id-reject_once" * 3 + "id-allow_once"
    assert [request.detail for request in bench.requests] == [f"ls {bench.root}-other"]


def test_we_write_no_file_for_the_agent(bench):
    bench.run(["call", "fs/write_text_file", {"path": f"{bench.root}/a.txt", "content": "x"}])
    assert "error" in json.loads(bench.said)
    assert (bench.root / "a.txt").read_text() == "a"


def test_a_user_who_takes_long_to_answer_is_not_the_agents_silence(bench, monkeypatch):
    clock, looks = StillClock(), []
    monkeypatch.setattr("gsd_tui.runners.agents.client.time", clock)
    # Each look at the silence begins with a look at this.
    bench.cancel.is_set = lambda: looks.append(clock.time())

    def decide():
        clock.sleep(3600)
        return wait_until(lambda: looks.count(clock.time()) >= 2)

    assert bench.run(["ask", RUN_LS], decide=decide).finished
    assert bench.said == "id-allow_once"


def test_cancel_works_while_a_question_is_open(bench):
    over = threading.Event()
    with pytest.raises(Cancelled):
        bench.run(["ask", RUN_LS, [["write", "ran", ""]]], decide=lambda: bench.cancel.set() or over.wait())
    over.set()
    assert (bench.said, list(bench.copy.work().paths)) == ("cancelled", [])


@pytest.mark.parametrize("bubblewrap", PROTECTIONS)
@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([["noise", "stderr", "out of memory"], ["crash", 9]], "stopped unexpectedly with status 9 .*out of memory"),
        ([["fail", -32000, "Authentication required"]], "is not logged in"),
        ([["fail", -32603, "Quota\x1b used up"]], "failed: Quota\ufffd used up"),
        ([["reply", {"stopReason": "refusal"}]], "refused the task"),
        ([["reply", 7]], "not in the protocol"),
        ([["say", "x", MAX_MESSAGE_BYTES]], "message of over 32 MB"),
    ],
    ids=["crash", "login", "error", "refusal", "nonsense", "huge"],
)
def test_a_fault_is_named_and_leaves_the_work_and_no_process(bench, monkeypatch, bubblewrap, steps, message):
    offer_bubblewrap(monkeypatch, bubblewrap)
    outcome = bench.run(["write", "b.txt", ""], ["leave_behind", bench.mark], *steps)
    assert not outcome.finished
    assert re.search(message, f"{outcome.problem} {outcome.advice}", re.DOTALL)
    assert list(bench.copy.work().paths) == ["b.txt"]


@pytest.mark.parametrize(
    ("on", "message"), [("initialize", "did not start within 1.5 s"), ("session/prompt", "silent")]
)
def test_silence_ends_the_turn(bench, monkeypatch, on, message):
    monkeypatch.setattr("gsd_tui.runners.agents.client.time", ClockAfter(bench.copy.path / "hangs"))
    steps = ["leave_behind", bench.mark], ["write", "hangs", ""], ["hang"]
    assert message in bench.run(*steps, on=on, silence_limit=1.5).problem


def test_an_agent_that_crashes_as_it_starts_is_started_once_more(bench):
    crash_once = ["shell", "mkdir started-before && kill -9 $PPID"]
    assert bench.run(["say", "Done."], script={"initialize": [crash_once]}).ending == "finished"


def test_a_missing_agent_is_named(bench):
    with pytest.raises(GsdError, match="Scripted is not installed: no-such-agent"):
        bench.run(command=("no-such-agent",))


def test_what_is_shown_and_logged_is_bounded(bench):
    bench.run(["noise", "stderr", "x", 2 * MAX_LOG_BYTES], *[["say", "y", 700_000]] * 5, ["ask", RUN_LS])
    assert len(bench.said) == 1_400_000 < MAX_SHOWN_CHARACTERS
    assert "left out" in bench.updates[-1].text
    assert len(bench.requests) == 1
    assert bench.log.stat().st_size == MAX_LOG_BYTES


@pytest.mark.parametrize("callback", ["on_update", "decide"])
def test_an_error_in_a_callback_stops_the_agent_and_reaches_the_caller(bench, callback):
    with pytest.raises(ZeroDivisionError):
        bench.run(["leave_behind", bench.mark], ["ask", RUN_LS], **{callback: lambda *_: 1 / 0})


def test_configuration_in_the_copy_is_shown_before_the_agent_starts(bench):
    write_files(bench.copy.path, {".gemini/settings.json": "run this", ".opencode/cache/a.json": ""})
    with pytest.raises(GsdError, match="was not started"):
        bench.run(["write", "started", ""], on="initialize", decide=lambda: False)
    assert [request.detail for request in bench.requests] == ["==> .gemini/settings.json\nrun this"]
    assert not (bench.copy.path / "started").exists()


@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_no_process_outlives_an_interrupted_or_killed_run(bench, name):
    command = acp_agent.command(["leave_behind", bench.mark], ["hang"])
    write_files(settings_file().parent, {"config.toml": f"agents.scripted = {json.dumps(command)}"})
    code = f"import sys; sys.path.insert(0, {str(REPOSITORY)!r}); from tests.scripted.one_turn import main"
    argv = [sys.executable, "-c", f"{code}; main('scripted')"]
    with subprocess.Popen(argv, cwd=bench.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: running(bench.mark))
        process.send_signal(getattr(signal, name))
        output, errors = process.communicate(timeout=60)
    wait_until(lambda: not running(bench.mark) and not running(command[-1]))
    assert errors == ""
    assert ("was interrupted" in output) == (name == "SIGINT")


KEEP = ["keep_received"]
LOADS = {"initialize": [["reply", {"protocolVersion": 1, "agentCapabilities": {"loadSession": True}}]]}


def spent(**fields):
    return ["update", {"sessionUpdate": "usage_update", "used": 1, "size": 9, **fields}]


def dollars(amount):
    return spent(cost={"amount": amount, "currency": "USD"})


@pytest.mark.parametrize("bubblewrap", PROTECTIONS)
@pytest.mark.parametrize("script", [{}, LOADS], ids=["stays alive", "loads"])
def test_a_repair_goes_into_the_same_session_and_no_job_outlives_a_turn(bench, monkeypatch, bubblewrap, script):
    offer_bubblewrap(monkeypatch, bubblewrap)
    with bench.session({**script, "session/prompt": [KEEP, ["leave_behind", bench.mark]]}) as session:
        session.turn("The brief")
        wait_until(lambda: not running(bench.mark))
        session.turn("The brief", "The log")
    assert bench.prompts == ["The brief", "The log"]
    assert len(bench.sent("session/new")) == 1


def test_after_a_restart_the_session_is_loaded_without_showing_its_history_again(bench):
    script = {**LOADS, "session/load": [["say", "Old"], dollars(9)], "session/prompt": [KEEP, ["say", "New"]]}
    for follow_up in ("", "My answer", ""):
        with bench.session(script) as session:
            session.turn("The brief", follow_up)
    assert bench.prompts[:2] == ["The brief", "My answer"]
    assert bench.prompts[2].startswith("Go on") and bench.prompts[2].endswith("The brief")
    assert (bench.said, bench.state.usage) == ("New" * 3, Usage())


@pytest.mark.parametrize("script", [{}, {**LOADS, "session/load": [["fail", -32002, "Not found"]]}])
def test_a_session_that_cannot_be_loaded_starts_from_the_brief(bench, script):
    bench.state = SessionState("scripted", "s", usage=Usage(5, 1.0), reported=Usage(cost=1.0))
    with bench.session({**script, "session/prompt": [KEEP, dollars(2)]}) as session:
        session.turn("The brief", "My answer")
    assert bench.prompts == ["The brief\n\nMy answer"]
    assert bench.state.usage == Usage(5, 3.0)


def test_words_said_during_a_turn_follow_in_the_same_session(bench):
    bench.words = ["Use tabs"]
    bench.run(KEEP)
    assert bench.prompts == ["The brief", "Use tabs"]


@pytest.mark.parametrize(("outcome", "prompts"), [("injected", []), ("promptRequired", ["Use tabs"])])
def test_an_agent_that_can_be_steered_gets_the_words_at_once(bench, outcome, prompts):
    bench.words = ["Use tabs"]
    steerable = {"initialize": [["reply", {"protocolVersion": 1, "_meta": {"steering": {"supported": True}}}]]}
    bench.run(["first_time", [["answer_next", {"outcome": outcome}]]], KEEP, script=steerable)
    assert [params["prompt"][0]["text"] for params in bench.sent("_session/steering")] == ["Use tabs"]
    assert bench.prompts == ["The brief", *prompts]


@pytest.mark.parametrize(
    ("message", "ending"),
    [
        ("Done.", "finished"),
        ("Which database should I use?", "question"),
        ("**Which one?**\n\n1. SQLite\n2. Postgres\n", "question"),
        ("Should I keep the old name? Tell me and I will go on.", "question"),
        ("Why did it fail? A typo.\n\nIt is fixed: `a ? b : c`, see /list?page=2.", "finished"),
    ],
)
def test_the_last_message_tells_whether_the_agent_asks(bench, message, ending):
    call = {"sessionUpdate": "tool_call", "toolCallId": "1", "title": "Read"}
    outcome = bench.run(["say", "Shall I look?"], ["update", call], ["say", message])
    assert (outcome.ending, outcome.last_message) == (ending, message.strip())


SYSTEM_ERROR = {"sessionUpdate": "session_info_update", "_meta": {"codex": {"threadStatus": {"type": "systemError"}}}}


@pytest.mark.parametrize(
    ("steps", "ending"),
    [
        ([["fail", -32603, "Internal error: invalid x-api-key"]], "login"),
        ([["fail", -32603, "Internal error: API Error: 529 Overloaded"]], "unavailable"),
        ([["fail", -32603, "Internal error: no such model"]], "error"),
        ([["say", "I added a rate limit."], ["update", SYSTEM_ERROR], ["say", "The context is full"]], "error"),
        ([["update", SYSTEM_ERROR], ["say", "exceeded retry limit, last status: 429"]], "unavailable"),
    ],
)
def test_an_error_is_told_from_one_that_may_pass(bench, steps, ending):
    assert bench.run(*steps).ending == ending


def test_a_rate_limit_is_waited_out(bench, monkeypatch):
    monkeypatch.setattr("gsd_tui.runners.agents.session._PAUSES_SECONDS", [0.01])
    bench.patience = 60
    assert bench.run(KEEP, ["first_time", [["fail", 429, "Slow down"]]]).ending == "finished"
    assert len(bench.prompts) == 2


def test_a_limit_that_lifts_too_late_is_not_waited_for(bench):
    bench.patience = 60
    assert bench.run(["fail", -32003, "Quota", {"resetsAt": "2999-01-01T00:00:00Z"}]).ending == "unavailable"


def test_a_turn_that_a_refusal_cancelled_goes_on(bench):
    refused = [["ask", RUN_LS], ["reply", {"stopReason": "cancelled"}]]
    assert bench.run(KEEP, ["first_time", refused], decide=lambda: False).ending == "finished"
    assert "refused" in bench.prompts[1]


@pytest.mark.parametrize(
    ("steps", "usage"),
    [
        ([], Usage()),
        ([dollars(0.5), ["reply", {"stopReason": "end_turn", "usage": {"totalTokens": 100}}]], Usage(200, 0.5)),
        ([spent(cumulativeUsage={"totalTokens": 70}, cost={"amount": 3, "currency": "EUR"})], Usage(70, None)),
    ],
)
def test_tokens_and_cost_are_counted_once_and_never_guessed(bench, steps, usage):
    with bench.session({"session/prompt": steps}) as session:
        session.turn("The brief")
        session.turn("The brief", "More")
    assert bench.state.usage == usage


def offering(current, *models):
    def option(name, category, current, values):
        options = [{"value": value, "name": value} for value in values]
        return {
            "id": name,
            "name": name,
            "category": category,
            "type": "select",
            "currentValue": current,
            "options": options,
        }

    options = [option("m", "model", current, [current, *models]), option("e", "thought_level", "mid", ["high", "mid"])]
    return {"session/new": [["reply", {"sessionId": "s", "configOptions": options}]]}


@pytest.mark.parametrize(
    ("script", "choices", "chosen"),
    [
        (offering("default", "opus", "sonnet"), {"profile": "quality"}, {"m": "opus", "e": "high"}),
        (
            offering("default", "opus", "sonnet"),
            {"profile": "quality", "model": "SONN", "effort": "mid"},
            {"m": "sonnet"},
        ),
        (
            offering("a/opus-5", "a/sonnet-4-5-20250929", "a/sonnet-5", "b/sonnet-6"),
            {"profile": "balanced"},
            {"m": "a/sonnet-5"},
        ),
        (offering("local", "sonnet"), {"profile": "balanced"}, {}),
        (offering("default", "sonnet"), {"profile": "inherit"}, {}),
    ],
)
def test_model_and_effort_come_from_the_user_or_else_from_the_profile(bench, script, choices, chosen):
    bench.run(KEEP, script=script, **choices)
    assert {params["configId"]: params["value"] for params in bench.sent("session/set_config_option")} == chosen


def test_an_agent_that_lists_its_models_apart_is_told_in_the_older_way(bench):
    models = {"currentModelId": "auto", "availableModels": [{"modelId": "pro-3", "name": "Pro"}]}
    bench.run(KEEP, script={"session/new": [["reply", {"sessionId": "s", "models": models}]]}, model="pro")
    assert (bench.sent("session/set_model")[0]["modelId"], bench.state.model) == ("pro-3", "pro-3")


def test_an_unknown_model_names_those_on_offer(bench):
    with pytest.raises(UsageError, match="no model named gpt") as caught:
        bench.run(script=offering("default", "opus"), model="gpt")
    assert "default, opus" in caught.value.hint
