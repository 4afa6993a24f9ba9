"""Looking at processes. Any of them may end between two questions, so tests ask through these."""

import os

import psutil


def is_alive(pid):
    try:
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def running(mark):
    """The other processes that have this as one of their arguments."""
    processes = psutil.process_iter(["cmdline"])
    return [each for each in processes if each.pid != os.getpid() and str(mark) in (each.info["cmdline"] or ())]


def descendants(word):
    """The ids of the processes below this one whose command line holds the word."""
    below = {child.pid for child in psutil.Process().children(recursive=True)}
    processes = psutil.process_iter(["cmdline"])
    return [each.pid for each in processes if each.pid in below and word in " ".join(each.info["cmdline"] or ())]
