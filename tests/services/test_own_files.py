import pytest

from gsd_tui.model.run_events import TEST_LOG
from gsd_tui.services.own_files import log_place, opened_log
from gsd_tui.store.files import ProjectFiles
from tests.runners.repositories import git, repository
from tests.support import write_files


def logged(root, *texts):
    files = ProjectFiles(root)
    for text in texts:
        with opened_log(files, TEST_LOG) as log:
            log.write(text.encode())
    return (root / log_place(files, TEST_LOG)).read_text()


@pytest.mark.parametrize("files", [{}, {"logs/app.txt": "theirs"}, {"logs/.gitignore": "old.log\n"}])
def test_our_log_stays_out_of_git_status_and_hides_nothing_else(tmp_path, files):
    assert logged(repository(tmp_path, {"a": "", **files}), "first", "second") == "second"
    assert (tmp_path / TEST_LOG).read_text() == "second"
    assert git(write_files(tmp_path, {"logs/README": ""}), "status", "--porcelain", "-uall") == "?? logs/README\n"


@pytest.mark.parametrize("tracked", [True, False])
def test_a_log_of_the_projects_own_is_left_alone(tmp_path, tracked):
    write_files(repository(tmp_path, {TEST_LOG: "theirs"} if tracked else {}), {TEST_LOG: "theirs"})
    assert (logged(tmp_path, "ours"), (tmp_path / TEST_LOG).read_text()) == ("ours", "theirs")


def test_a_log_of_the_released_version_is_ours(tmp_path):
    logged(write_files(tmp_path, {"logs/.gitignore": "*\n", TEST_LOG: "old"}), "new")
    assert (tmp_path / TEST_LOG).read_text() == "new"
