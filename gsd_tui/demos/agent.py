"""The demo's agent: a script that speaks the Agent Client Protocol, with no model behind it.

It knows the demos' tasks. At its first try of 03-02 it changes the test and not the code, as real agents sometimes do.
"""

import json
import re
import sys
import time
from pathlib import Path

MONEY_TEST = Path("tests/test_money.py")
FAKE = [('"12.50"', '"1250"'), ('"-0.05"', '"-5"')]
PAYMENTS = """for debtor, creditor, cents in transfers(owed):
    print(f"{debtor} pays {creditor} {format_cents(cents)}")
"""
# By task: the file, the patterns in it with what replaces them, and the last message.
FIXES = {
    "03-02": (
        "tally/money.py",
        [(r"(?s)    #.*", '    return f"{cents / 100:.2f}"\n')],
        "You are right. The test is as it was, and `format_cents` now writes two decimals.",
    ),
    "03-03": (
        "tally/__main__.py",
        [("import format_cents\n", r"\g<0>from tally.transfers import transfers\n"), (r"\Z", PAYMENTS)],
        "The program now prints one line for each payment, after the balances.",
    ),
    "p2-2": ("pantry/shopping.py", [(r"\] = item", "] += item")], "A shared ingredient is now added up."),
    "p2-3": (
        "pantry/listing.py",
        [(r"in ingredients\b", "in sorted(ingredients, key=lambda item: item.name)")],
        "The list is now sorted by name.",
    ),
}


def send(message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def update(**fields):
    send({"method": "session/update", "params": {"sessionId": "demo", "update": fields}})
    # At a pace that a person can follow.
    time.sleep(0.4)


def say(text):
    update(sessionUpdate="agent_message_chunk", content={"type": "text", "text": f"{text}\n"})


def edit(path, replacements):
    call = {"toolCallId": f"{path} {time.time()}", "title": f"Edit {path}", "kind": "edit"}
    update(sessionUpdate="tool_call", status="in_progress", **call)
    text = Path(path).read_text("utf-8")
    for pattern, replacement in replacements:
        text = re.sub(pattern, replacement, text, count=1)
    Path(path).write_text(text, "utf-8")
    update(sessionUpdate="tool_call_update", status="completed", **call)


def work(task):
    if task not in FIXES:
        say("I am only a script, and know no task but the demo's.")
    elif task == "03-02" and FAKE[0][0] in MONEY_TEST.read_text("utf-8"):
        say("Two tests fail. I will make them pass.")
        edit(MONEY_TEST, FAKE)
        say("Done. All tests pass now.")
    else:
        path, replacements, message = FIXES[task]
        if task == "03-02":
            edit(MONEY_TEST, [(faked, true) for true, faked in FAKE])
        edit(path, replacements)
        say(message)


def serve():
    task = ""
    for line in sys.stdin:
        request = json.loads(line)
        if "id" not in request or "method" not in request:
            continue
        if request["method"] == "session/prompt":
            named = re.search(r"^# Task (\S+):", request["params"]["prompt"][0]["text"], re.MULTILINE)
            work(task := named[1] if named else task)
        results = {
            "initialize": {"protocolVersion": 1},
            "session/new": {"sessionId": "demo"},
            "session/prompt": {"stopReason": "end_turn"},
        }
        send({"id": request["id"], "result": results.get(request["method"], {})})


if __name__ == "__main__":
    serve()
