"""An agent that speaks just enough of the protocol to follow a script, given as JSON in its first argument.

The script maps a method to the steps to take before answering it, and each step is a method of `Peer` with its
arguments: `{"session/prompt": [["say", "Hello"], ["write", "a.txt", "text"]]}`.
"""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

RESULTS = {
    "initialize": {"protocolVersion": 1},
    "session/new": {"sessionId": "s"},
    "session/prompt": {"stopReason": "end_turn"},
}


def command(*steps, on="session/prompt"):
    """The argv of an agent that takes these steps."""
    return scripted({on: steps})


def scripted(script):
    return (sys.executable, "-I", __file__, json.dumps(script))


class Peer:
    def __init__(self):
        self.received = []
        self.answer = {}
        self.kept = 0
        self.has_been_here = False

    def serve(self, script):
        while message := self.receive():
            if "method" in message and "id" in message:
                self.answer = {"result": RESULTS.get(message["method"], {})}
                self.take(script.get(message["method"], ()))
                self.send({"id": message["id"], **self.answer})

    def take(self, steps):
        for name, *arguments in steps:
            getattr(self, name)(*arguments)

    def first_time(self, steps):
        self.take(() if self.has_been_here else steps)
        self.has_been_here = True

    def in_task(self, task_id, steps):
        self.take(steps if os.environ["GSD_TASK_ID"] == task_id else ())

    def if_told(self, text, steps, otherwise=()):
        self.take(steps if text in json.dumps(self.received[-1]) else otherwise)

    def keep_received(self):
        with open("received", "a") as file:
            file.writelines(f"{json.dumps(message)}\n" for message in self.received[self.kept :])
        self.kept = len(self.received)

    def answer_next(self, result):
        self.send({"id": self.receive()["id"], "result": result})

    def receive(self):
        if line := sys.stdin.readline():
            self.received.append(json.loads(line))
            return self.received[-1]
        return None

    def send(self, message):
        print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)

    def request(self, method, params):
        self.send({"id": "question", "method": method, "params": {"sessionId": "s", **params}})
        while (message := self.receive()).get("id") != "question":
            pass
        return message

    def update(self, fields):
        self.send({"method": "session/update", "params": {"sessionId": "s", "update": fields}})

    def say(self, text, times=1):
        self.update({"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": text * times}})

    def tell_received(self):
        self.say(json.dumps(self.received))

    def ask(self, call, steps_if_allowed=()):
        """Asks for permission, and says which option was chosen."""
        kinds = ("allow_always", "allow_once", "reject_always", "reject_once")
        options = [{"optionId": f"id-{kind}", "name": kind, "kind": kind} for kind in kinds]
        answer = self.request(
            "session/request_permission", {"toolCall": {"toolCallId": "1", **call}, "options": options}
        )
        chosen = answer["result"]["outcome"].get("optionId", "cancelled")
        self.say(chosen)
        self.take(steps_if_allowed if chosen == "id-allow_once" else ())

    def call(self, method, params):
        self.say(json.dumps(self.request(method, params)))

    def write(self, path, text):
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).write_text(text)

    def shell(self, line):
        subprocess.run(line, shell=True, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=False)

    def leave_behind(self, mark):
        """Starts a process outside our group that holds our pipes, with `mark` in its command line."""
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)", mark], start_new_session=True)

    def noise(self, stream, text, times=1):
        print(text * times, file=getattr(sys, stream), flush=True)

    def fail(self, code, message, data=None):
        self.answer = {"error": {"code": code, "message": message, "data": data}}

    def reply(self, result):
        self.answer = {"result": result}

    def crash(self, status):
        os._exit(status)

    def hang(self):
        time.sleep(600)


if __name__ == "__main__":
    Peer().serve(json.loads(sys.argv[1]))
