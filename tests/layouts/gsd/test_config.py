import json
import re
from fnmatch import fnmatch

import pytest

from gsd_tui.layouts.gsd.config import read_config
from gsd_tui.layouts.gsd.config_rules import work_settings
from gsd_tui.model.errors import UnreadableFile
from gsd_tui.store.files import ProjectFiles
from tests.support import GSD_TOOLS, REPOSITORY, write_files


def config(root, keys, workstream=None):
    texts = {".planning/config.json": keys if isinstance(keys, str) else json.dumps(keys)}
    texts |= {".planning/workstreams/a/config.json": json.dumps(workstream)} if workstream else {}
    return read_config(ProjectFiles(write_files(root, texts)), ".planning/workstreams/a")


@pytest.mark.parametrize(
    "keys", [{"workflow": {"research": None}}, {"workflow": None}, {"workflow": []}, "", "\ufeff{}\r\n"]
)
def test_null_and_nothing_mean_the_default(tmp_path, keys):
    assert config(tmp_path, keys).workflow.research


def test_a_workstream_and_the_older_spelling_come_first(tmp_path):
    keys = {"research": False, "workflow": {"research": True, "test_command": "make test", "pattern_mapper": False}}
    found = config(tmp_path, keys, {"workflow": {"test_command": "make a"}})
    assert (found.workflow.research, found.workflow.pattern_mapper) == (False, False)
    assert work_settings(found).test_command == "make a"


@pytest.mark.parametrize(
    ("value", "jobs"),
    [
        (True, None),
        (False, 1),
        ({"enabled": False}, 1),
        ({"enabled": True, "max_concurrent_agents": 2}, 2),
        (None, None),
    ],
)
def test_parallelization(tmp_path, value, jobs):
    assert config(tmp_path, {"parallelization": value}).max_jobs == jobs


def test_a_phase_may_be_committed_against_the_rule(tmp_path):
    found = config(tmp_path, {"commit_docs": False, "phase_commit_docs": {"03": True}})
    assert [found.commits_planning(phase) for phase in ("3", "4", None)] == [True, False, False]


def test_no_sub_repository_lies_outside(tmp_path):
    assert config(tmp_path, {"planning": {"sub_repos": ["api/", "../other", "/etc", "."]}}).sub_repos == ("api",)


def test_a_fault_names_its_key_and_stops_only_what_needs_it(tmp_path):
    found = config(tmp_path, {"commit_docs": "sometimes"})
    assert found.workflow.research
    with pytest.raises(UnreadableFile, match='commit_docs is "sometimes", but should be true or false'):
        found.commits_planning(None)
    with pytest.raises(UnreadableFile, match=r"config\.json: not valid JSON"):
        config(tmp_path, "{")


@pytest.mark.external
def test_the_docs_account_for_every_key_that_gsd_knows():
    schema = json.loads((GSD_TOOLS.parent / "shared/config-schema.manifest.json").read_text())
    registry = (GSD_TOOLS.parent / "lib/capability-registry.cjs").read_text()
    keys = {*schema["validKeys"], *(pattern["topLevel"] + ".x" for pattern in schema["dynamicKeyPatterns"])}
    keys |= set(re.findall(r'"([a-z_]+\.[a-z_.]+)": \{', registry))
    named = re.findall(r"`([\w.*]+)`", (REPOSITORY / "docs/config.md").read_text(encoding="utf-8"))
    spellings = [*named, *(f"{name}.*" for name in named if "." not in name), *(f"workflow.{name}" for name in named)]
    assert (
        sorted(key for key in keys if not any(fnmatch(key, name) for name in spellings if name != "workflow.*")) == []
    )
