"""An agent's process as a stream of protocol messages, with bounds on what it can make us hold."""

import asyncio
import json
import subprocess
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from itertools import count
from queue import SimpleQueue
from typing import IO, Any

from acp import RequestError

MAX_MESSAGE_BYTES = 32 * 1024 * 1024
MAX_LOG_BYTES = 2 * 1024 * 1024
_TAIL_BYTES = 1500
_MAX_UNSENT = 1000

Message = dict[str, Any]


class Wire:
    """The protocol package's `Transport`. Threads work the pipes, so no blocked pipe can hold up a cancellation.

    The package drops what its release of the protocol does not know, such as a prompt's tokens and the older way to
    choose a model. `results` has the last whole answer to each method, and `request` sends any method.
    """

    def __init__(self, process: subprocess.Popen[bytes], log: IO[bytes]) -> None:
        assert process.stdin and process.stdout and process.stderr
        self.fault = ""
        self.results: dict[str, Message] = {}
        self._methods: dict[object, str] = {}
        self._own_requests: dict[object, asyncio.Future[Message]] = {}
        self._own_ids = (f"own-{number}" for number in count())
        self._loop = asyncio.get_running_loop()
        self._log = log
        self._logged = 0
        self._tail = b""
        self._incoming: asyncio.Queue[Message | None] = asyncio.Queue(maxsize=1)
        self._outgoing: SimpleQueue[bytes | None] = SimpleQueue()
        _start(self._read, process.stdout)
        _start(self._write, process.stdin)
        self._stderr = _start(self._drain, process.stderr)

    async def send(self, message: Message) -> None:
        if self._outgoing.qsize() > _MAX_UNSENT:
            self.fault = "does not read the answers to its requests"
        if "method" in message and "id" in message:
            self._methods[message["id"]] = message["method"]
        self._outgoing.put(json.dumps(message).encode() + b"\n")

    async def receive(self) -> Message | None:
        while message := await self._incoming.get():
            if "method" in message or not isinstance(request_id := message.get("id"), int | str):
                return message
            result = message.get("result")
            self.results[self._methods.pop(request_id, "")] = result if isinstance(result, dict) else {}
            if (answer := self._own_requests.pop(request_id, None)) is None:
                return message
            if not answer.done():
                answer.set_result(message)
        return None

    async def request(self, method: str, params: Message) -> Message:
        request_id = next(self._own_ids)
        answer = self._own_requests[request_id] = self._loop.create_future()
        await self.send({"jsonrpc": "2.0", "id": request_id, "method": method, "params": params})
        if isinstance(error := (await answer).get("error"), dict):
            raise RequestError(error.get("code", 0), str(error.get("message")), error.get("data"))
        return self.results[method]

    async def close(self) -> None:
        self._outgoing.put(None)

    def last_words(self) -> str:
        """The end of what the process wrote beside the protocol. Ask once it has ended."""
        self._stderr.join(1)
        return self._tail.decode(errors="replace").strip()

    def _read(self, pipe: IO[bytes]) -> None:
        # The last two are raised once the turn is over and its event loop has gone.
        with pipe, suppress(OSError, RuntimeError, CancelledError):
            while line := pipe.readline(MAX_MESSAGE_BYTES + 1):
                if len(line) > MAX_MESSAGE_BYTES:
                    self.fault = f"sent a message of over {MAX_MESSAGE_BYTES >> 20} MB"
                    break
                if message := _parsed(line):
                    self._hand_over(message)
                else:
                    self._keep(line)
            self._hand_over(None)

    def _hand_over(self, message: Message | None) -> None:
        put = self._incoming.put(message)
        try:
            asyncio.run_coroutine_threadsafe(put, self._loop).result()
        finally:
            put.close()

    def _write(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:
            while data := self._outgoing.get():
                pipe.write(data)
                pipe.flush()

    def _drain(self, pipe: Any) -> None:
        with pipe:
            while data := pipe.read1(65536):
                self._keep(data)

    def _keep(self, data: bytes) -> None:
        self._tail = (self._tail + data[-_TAIL_BYTES:])[-_TAIL_BYTES:]
        if (room := MAX_LOG_BYTES - self._logged) > 0:
            self._logged += len(data)
            # A full disk, or a log that is closed by now, must not stop the draining.
            with suppress(OSError, ValueError):
                self._log.write(data[:room])


def _parsed(line: bytes) -> Message | None:
    try:
        message = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return message if isinstance(message, dict) and "jsonrpc" in message else None


def _start(work: Callable[[IO[bytes]], None], pipe: IO[bytes]) -> threading.Thread:
    thread = threading.Thread(target=work, args=(pipe,), daemon=True)
    thread.start()
    return thread
