"""A model that follows a script, in the dialects that OpenCode, the Claude adapter and Codex speak."""

import json
import shlex
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

TOKENS_IN, TOKENS_OUT = 1000, 200
_ERRORS = {401: ("authentication_error", "The key is wrong"), 429: ("rate_limit_error", "Too many requests")}


class ModelServer(ThreadingHTTPServer):
    """A script is a list of the steps of `offline`, or maps a text of the brief to the list for that brief."""

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        scripts = script if isinstance(script, dict) else {"": script}
        self.scripts = {text: list(steps) for text, steps in scripts.items()}
        self.requests = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def step_for(self, request):
        # Agents ask for a session title on the side, with no tools.
        if not request.get("tools"):
            return "Title"
        self.requests.append(request)
        said = json.dumps(request.get("messages") or request["input"])
        steps = next((steps for text, steps in self.scripts.items() if text in said), [])
        while steps and isinstance(steps[0], dict) and "pause" in steps[0]:
            time.sleep(steps.pop(0)["pause"])
        return steps.pop(0) if steps else "Done."


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        step = self.server.step_for(request)
        if isinstance(step, dict) and "http_status" in step:
            kind, message = _ERRORS.get(step["http_status"], ("api_error", "Internal server error"))
            error = {"type": "error", "error": {"type": kind, "message": message}}
            self._send(step["http_status"], "application/json", json.dumps(error))
        else:
            dialects = {"completions": _chat_events, "messages": _message_events, "responses": _response_events}
            events = dialects[Path(self.path.partition("?")[0]).name]
            self._send(200, "text/event-stream", "".join(events(step, f"call_{len(self.server.requests)}")))

    def _send(self, status, content_type, body):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        """The command under test owns stderr."""


def _arguments(step, path_key):
    return json.dumps({path_key if key == "path" else key: step[key] for key in step if key != "do"})


def _named_events(*events):
    return (f"event: {name}\ndata: {json.dumps({'type': name, **fields})}\n\n" for name, fields in events)


def _chat_events(step, call_id):
    if isinstance(step, str):
        delta, reason = {"content": step}, "stop"
    else:
        function = {"name": step["do"], "arguments": _arguments(step, "filePath")}
        delta = {"tool_calls": [{"index": 0, "id": call_id, "type": "function", "function": function}]}
        reason = "tool_calls"
    usage = {"prompt_tokens": TOKENS_IN, "completion_tokens": TOKENS_OUT, "total_tokens": TOKENS_IN + TOKENS_OUT}
    yield f"data: {json.dumps({'choices': [{'index': 0, 'delta': delta}]})}\n\n"
    yield f"data: {json.dumps({'choices': [{'index': 0, 'delta': {}, 'finish_reason': reason}], 'usage': usage})}\n\n"
    yield "data: [DONE]\n\n"


def _message_events(step, call_id):
    if isinstance(step, str):
        block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}, "end_turn"
    else:
        block = {"type": "tool_use", "id": call_id, "name": step["do"].title(), "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": _arguments(step, "file_path")}, "tool_use"
    usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": "m", "content": []}
    return _named_events(
        ("message_start", {"message": {**message, "usage": usage}}),
        ("content_block_start", {"index": 0, "content_block": block}),
        ("content_block_delta", {"index": 0, "delta": delta}),
        ("content_block_stop", {"index": 0}),
        ("message_delta", {"delta": {"stop_reason": reason}, "usage": usage}),
        ("message_stop", {}),
    )


def _response_events(step, call_id):
    if isinstance(step, str):
        content = [{"type": "output_text", "text": step}]
        item = {"type": "message", "role": "assistant", "id": f"msg_{call_id}", "content": content}
    else:
        arguments = json.dumps({"cmd": _codex_command(step)})
        item = {"type": "function_call", "call_id": call_id, "name": "exec_command", "arguments": arguments}
    usage = {"input_tokens": TOKENS_IN, "output_tokens": TOKENS_OUT, "total_tokens": TOKENS_IN + TOKENS_OUT}
    started = [("response.output_item.added", {"item": {**item, "content": []}})]
    text = [*started, ("response.output_text.delta", {"delta": step})] if isinstance(step, str) else []
    return _named_events(
        ("response.created", {"response": {"id": call_id}}),
        *text,
        ("response.output_item.done", {"item": item}),
        ("response.completed", {"response": {"id": call_id, "usage": usage}}),
    )


def _codex_command(step):
    """Codex reads through the shell, and takes a patch out of the command that would apply it."""
    if step["do"] == "read":
        return f"cat {shlex.quote(step['path'])}"
    if step["do"] == "write":
        lines = "".join(f"+{line}\n" for line in step["content"].splitlines())
        return f"apply_patch <<'PATCH'\n*** Begin Patch\n*** Add File: {step['path']}\n{lines}*** End Patch\nPATCH"
    return step["command"]
