"""A repository whose commits are an hour apart, and long before the times of its files."""

import os
import subprocess

from tests.support import write_files


class History:
    def __init__(self, root):
        self.root, self._hours = root, 0
        self.git("init", "-qb", "main")

    def git(self, *arguments, hours=1):
        self._hours += hours
        date = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{1_700_000_000 + 3600 * self._hours} +0000")
        author = ["-c", "user.name=T", "-c", "user.email=t@example.invalid"]
        subprocess.run(["git", *author, *arguments], cwd=self.root, check=True, env=os.environ | date)

    def commit(self, subject, files=None, times=1):
        write_files(self.root, files or {})
        self.git("add", "-A")
        for _ in range(times):
            self.git("commit", "-q", "--allow-empty", "-m", subject)
