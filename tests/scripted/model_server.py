"""A model that follows a script, in the two dialects that OpenCode and the Claude adapter speak."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class ModelServer(ThreadingHTTPServer):
    """Each step is a text, which ends a turn, a `{"tool": name, "input": {...}}` or an `{"http_status": 401}`."""

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = list(script)
        self.requests = []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def step_for(self, request):
        # Agents ask for a session title on the side, with no tools.
        if not request.get("tools"):
            return "Title"
        self.requests.append(request)
        return self.script.pop(0) if self.script else "Done."


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        step = self.server.step_for(request)
        if isinstance(step, dict) and "http_status" in step:
            error = {"type": "error", "error": {"type": "authentication_error", "message": "The key is wrong"}}
            self._send(step["http_status"], "application/json", json.dumps(error))
        else:
            events = _chat_events if self.path.endswith("/chat/completions") else _message_events
            self._send(200, "text/event-stream", "".join(events(step, f"call_{len(self.server.requests)}")))

    def _send(self, status, content_type, body):
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body.encode())))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        """The command under test owns stderr."""


def _chat_events(step, call_id):
    if isinstance(step, str):
        delta, reason = {"content": step}, "stop"
    else:
        function = {"name": step["tool"], "arguments": json.dumps(step["input"])}
        delta = {"tool_calls": [{"index": 0, "id": call_id, "type": "function", "function": function}]}
        reason = "tool_calls"
    for choice in ({"delta": delta}, {"delta": {}, "finish_reason": reason}):
        yield f"data: {json.dumps({'choices': [{'index': 0, **choice}]})}\n\n"
    yield "data: [DONE]\n\n"


def _message_events(step, call_id):
    if isinstance(step, str):
        block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}, "end_turn"
    else:
        block = {"type": "tool_use", "id": call_id, "name": step["tool"], "input": {}}
        delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(step["input"])}, "tool_use"
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": "m", "content": []}
    for name, fields in (
        ("message_start", {"message": {**message, "usage": usage}}),
        ("content_block_start", {"index": 0, "content_block": block}),
        ("content_block_delta", {"index": 0, "delta": delta}),
        ("content_block_stop", {"index": 0}),
        ("message_delta", {"delta": {"stop_reason": reason}, "usage": usage}),
        ("message_stop", {}),
    ):
        yield f"event: {name}\ndata: {json.dumps({'type': name, **fields})}\n\n"
