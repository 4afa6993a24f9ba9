"""The first process inside the namespaces of `offline.run_offline`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil

from tests.scripted.model_server import ModelServer
from tests.support import REPOSITORY, write_files


def _agent_environment(agent, url):
    if agent == "claude":
        switches = ["DISABLE_AUTOUPDATER", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"]
        switches.append("CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL")
        model = {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "dummy", "CLAUDE_CODE_MAX_RETRIES": "0"}
        return dict.fromkeys(switches, "1") | model
    options = {"baseURL": f"{url}/v1", "apiKey": "dummy"}
    provider = {"npm": "@ai-sdk/openai-compatible", "models": {"m": {}}, "options": options}
    config = {"model": "fake/m", "enabled_providers": ["fake"], "share": "disabled", "provider": {"fake": provider}}
    switches = [
        f"OPENCODE_DISABLE_{name}" for name in ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
    ]
    return dict.fromkeys(switches, "1") | {"OPENCODE_CONFIG_CONTENT": json.dumps(config)}


def _isolate(folder, home):
    assert os.getpid() == 1
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    assert [name for name, state in psutil.net_if_stats().items() if state.isup] == ["lo"]
    # Agents read machine-wide settings from /etc.
    bare = {"passwd": f"root:x:0:0::{home}:/bin/sh\n", "group": "root:x:0:\n", "hosts": "127.0.0.1 localhost\n"}
    subprocess.run(["mount", "--bind", write_files(folder / "etc", bare), "/etc"], check=True)


def main(folder):
    job = json.loads((folder / "job.json").read_text())
    _isolate(folder, job["home"])
    server = ModelServer(job["script"])
    environment = {"HOME": job["home"], "PATH": str(folder / "bin"), "PYTHONPATH": str(REPOSITORY), "LANG": "C.UTF-8"}
    environment |= _agent_environment(job["agent"], f"http://127.0.0.1:{server.server_port}")
    status = subprocess.run(job["argv"], cwd=job["cwd"], env=environment, check=False).returncode
    others = [process.info for process in psutil.process_iter(["pid", "cmdline"]) if process.pid != 1]
    survivors = [other["cmdline"] for other in others if other["cmdline"]]
    seen = {"returncode": status, "requests": server.requests, "survivors": survivors}
    (folder / "seen.json").write_text(json.dumps(seen))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
