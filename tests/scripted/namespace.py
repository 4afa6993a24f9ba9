"""The first process inside the namespaces of `offline.run_offline`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil

from tests.scripted.model_server import ModelServer
from tests.support import REPOSITORY, write_files


def _claude_environment(url):
    switches = ["DISABLE_AUTOUPDATER", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"]
    switches.append("CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL")
    model = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy", "CLAUDE_CODE_MAX_RETRIES": "0"}
    return dict.fromkeys(switches, "1") | model


def _opencode_environment(url):
    options = {"baseURL": f"{url}/v1", "apiKey": "dummy"}
    models = {
        name: {"cost": {"input": 3, "output": 15}, "limit": {"context": 200_000, "output": 8000}}
        for name in ("m", "small")
    }
    provider = {"npm": "@ai-sdk/openai-compatible", "models": models, "options": options}
    config = {"model": "fake/m", "enabled_providers": ["fake"], "share": "disabled", "provider": {"fake": provider}}
    switches = [
        f"OPENCODE_DISABLE_{name}" for name in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    ]
    return dict.fromkeys(switches, "1") | {"OPENCODE_CONFIG_CONTENT": json.dumps(config)}


def _codex_configuration(url):
    return f"""\
model = "m"
model_provider = "fake"
[model_providers.fake]
name = "fake"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "FAKE_KEY"
request_max_retries = 0
stream_max_retries = 0
"""


def _isolate(folder, home):
    assert os.getpid() == 1
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    assert [name for name, state in psutil.net_if_stats().items() if state.isup] == ["lo"]
    # Agents read machine-wide settings from /etc.
    bare = {"passwd": f"root:x:0:0::{home}:/bin/sh\n", "group": "root:x:0:\n", "hosts": "127.0.0.1 localhost\n"}
    subprocess.run(["mount", "--bind", write_files(folder / "etc", bare), "/etc"], check=True)


def _run_and_reap(argv, cwd, environment):
    """As the first process, we inherit every orphan."""
    command = subprocess.Popen(argv, cwd=cwd, env=environment)
    while (ended := os.wait())[0] != command.pid:
        pass
    command.returncode = os.waitstatus_to_exitcode(ended[1])
    return command.returncode


def main(folder):
    job = json.loads((folder / "job.json").read_text())
    _isolate(folder, job["home"])
    server = ModelServer(job["script"])
    url = f"http://127.0.0.1:{server.server_port}"
    write_files(Path(job["home"]), {".codex/config.toml": _codex_configuration(url)})
    environment = {"HOME": job["home"], "PATH": str(folder / "bin"), "PYTHONPATH": str(REPOSITORY), "LANG": "C.UTF-8"}
    environment |= _claude_environment(url) | _opencode_environment(url) | {"FAKE_KEY": "dummy"} | job["environment"]
    status = _run_and_reap(job["argv"], job["cwd"], environment)
    others = [process.info for process in psutil.process_iter(["pid", "cmdline"]) if process.pid != 1]
    survivors = [other["cmdline"] for other in others if other["cmdline"]]
    seen = {"returncode": status, "requests": server.requests, "survivors": survivors}
    (folder / "seen.json").write_text(json.dumps(seen))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
