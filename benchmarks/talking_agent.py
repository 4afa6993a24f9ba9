"""An agent that does nothing but talk: fifty pieces a second for ten minutes, and a tool call every second."""

import json
import sys
import time

RESULTS = {"initialize": {"protocolVersion": 1}, "session/new": {"sessionId": "s"}}


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)


def update(kind, **fields):
    send(method="session/update", params={"sessionId": "s", "update": {"sessionUpdate": kind, **fields}})


def talk():
    for second in range(600):
        update("tool_call", toolCallId=str(second), title=f"Read file {second}", status="in_progress")
        for piece in range(50):
            update("agent_message_chunk", content={"type": "text", "text": "some **words** " if piece % 9 else "\n"})
            time.sleep(0.02)
        update("tool_call_update", toolCallId=str(second), status="completed")
    return {"stopReason": "end_turn"}


for request in map(json.loads, sys.stdin):
    if "id" in request:
        method = request["method"]
        send(id=request["id"], result=talk() if method == "session/prompt" else RESULTS.get(method, {}))
