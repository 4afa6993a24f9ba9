import json
import re
import signal
import subprocess
import sys
import threading
import time
from dataclasses import replace

import pytest

from gsd_tui.model.agent import Agent, AgentUpdate, PermissionRequest
from gsd_tui.model.errors import Cancelled, GsdError
from gsd_tui.runners.agents.session import run_agent
from gsd_tui.runners.agents.updates import MAX_SHOWN_CHARACTERS
from gsd_tui.runners.agents.wire import MAX_LOG_BYTES, MAX_MESSAGE_BYTES
from gsd_tui.runners.fence import Fence
from gsd_tui.store.settings import settings_file
from tests.runners.copies import PROTECTIONS, copy_of, offer_bubblewrap, running
from tests.scripted import acp_agent
from tests.support import REPOSITORY, wait_until, write_files

RUN_LS = {"title": "List", "kind": "execute", "rawInput": {"command": "ls"}}


class Bench:
    def __init__(self, folder):
        self.root = write_files(folder / "project", {"a.txt": "a"})
        self.scratch = copy_of(self.root)
        self.log = folder / "agent.log"
        # Not the folder itself, which bubblewrap has among its arguments.
        self.mark = f"{folder}/left-behind"
        self.updates = []
        self.requests = []
        self.cancel = threading.Event()

    def run(self, *steps, on="session/prompt", decide=lambda: True, silence_limit=60, on_update=None, **changes):
        agent = replace(Agent("scripted", "Scripted", acp_agent.command(*steps, on=on), installed=True), **changes)
        with Fence(self.root, self.scratch) as fence:
            run_agent(
                agent,
                "The brief",
                fence=fence,
                on_update=on_update or self.updates.append,
                on_permission=lambda request: self.requests.append(request) or decide(),
                cancel=self.cancel,
                silence_limit=silence_limit,
                log=self.log,
            )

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
    title = f"Read {bench.scratch.work}/a.txt"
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
    write_files(bench.scratch.work, {"AGENTS.md": ""})
    bench.run(["tell_received"], mode="careful")
    sent = {message["method"]: message["params"] for message in json.loads(bench.said)}
    assert list(sent) == ["initialize", "session/new", "session/set_mode", "session/prompt"]
    assert (sent["session/new"]["cwd"], sent["session/set_mode"]["modeId"]) == (str(bench.scratch.work), "careful")
    assert sent["session/prompt"]["prompt"][0]["text"] == "The brief\n\nThe project's conventions are in: AGENTS.md."


def test_an_agent_that_will_not_turn_its_prompts_on_gets_no_task(bench):
    with pytest.raises(GsdError, match="No such mode"):
        bench.run(["fail", -32602, "No such mode"], on="session/set_mode", mode="careful")


@pytest.mark.parametrize("allowed", [True, False])
def test_a_request_shows_what_earlier_updates_said_and_is_answered_once_only(bench, allowed):
    diff = {"type": "diff", "path": f"{bench.scratch.work}/a.txt", "oldText": "a", "newText": f"see {bench.root}"}
    call = {"sessionUpdate": "tool_call", "toolCallId": "1", "title": "Edit", "kind": "edit", "content": [diff]}
    bench.run(["update", call], ["ask", {}], decide=lambda: allowed)
    detail = f"--- a.txt\n+++ a.txt\n@@ -1 +1 @@\n-a\n+see {bench.root}\n"
    assert bench.requests == [PermissionRequest("Edit", "edit", detail, ("a.txt",))]
    assert bench.said == ("id-allow_once" if allowed else "id-reject_once")


def test_without_bubblewrap_a_request_that_names_the_real_project_is_refused(bench):
    (bench.scratch.work / "way").symlink_to(bench.root)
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


def test_a_user_who_takes_long_to_answer_is_not_the_agents_silence(bench):
    bench.run(["ask", RUN_LS], decide=lambda: time.sleep(2.5) or True, silence_limit=2)
    assert bench.said == "id-allow_once"


def test_cancel_works_while_a_question_is_open(bench):
    over = threading.Event()
    with pytest.raises(Cancelled):
        bench.run(["ask", RUN_LS, [["write", "ran", ""]]], decide=lambda: bench.cancel.set() or over.wait())
    over.set()
    assert (bench.said, bench.scratch.changes()) == ("cancelled", [])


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
    with pytest.raises(GsdError) as caught:
        bench.run(["write", "b.txt", ""], ["leave_behind", bench.mark], *steps)
    assert re.search(message, f"{caught.value.message} {caught.value.hint}", re.DOTALL)
    assert bench.scratch.changes() == ["b.txt"]


@pytest.mark.parametrize(
    ("on", "message"), [("initialize", "did not start within 1.5 s"), ("session/prompt", "silent")]
)
def test_silence_ends_the_turn(bench, on, message):
    with pytest.raises(GsdError, match=message):
        bench.run(["leave_behind", bench.mark], ["hang"], on=on, silence_limit=1.5)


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
    write_files(bench.scratch.work, {".gemini/settings.json": "run this", ".opencode/cache/a.json": ""})
    with pytest.raises(GsdError, match="was not started"):
        bench.run(["write", "started", ""], on="initialize", decide=lambda: False)
    assert [request.detail for request in bench.requests] == ["==> .gemini/settings.json\nrun this"]
    assert not (bench.scratch.work / "started").exists()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_an_interrupted_or_killed_run(bench, number):
    command = acp_agent.command(["leave_behind", bench.mark], ["hang"])
    write_files(settings_file().parent, {"config.toml": f"agents.scripted = {json.dumps(command)}"})
    code = f"import sys; sys.path.insert(0, {str(REPOSITORY)!r}); from tests.scripted.one_turn import main"
    argv = [sys.executable, "-c", f"{code}; main('scripted')"]
    with subprocess.Popen(argv, cwd=bench.root, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        wait_until(lambda: running(bench.mark))
        process.send_signal(number)
        output, errors = process.communicate(timeout=60)
    wait_until(lambda: not running(bench.mark) and not running(command[-1]))
    assert errors == ""
    assert ("was interrupted" in output) == (number == signal.SIGINT)
