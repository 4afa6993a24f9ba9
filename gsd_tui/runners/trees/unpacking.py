"""Writing many files out of a pack, which is most of what a tree costs.

The system can make files in several folders at once, but threads spend much of that gain waiting for each other. So a
large job is shared with other processes that run this module, which imports little so that they start at once.
"""

import mmap
import os
import pickle
import sys
from collections.abc import Callable, Sequence

from gsd_tui.store.disk import PLAIN_FILE
from gsd_tui.store.stamps import NO_STAMP, stamp_of

_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | PLAIN_FILE
_BY_DESCRIPTOR = os.utime in os.supports_fd
_FILES_WORTH_A_PROCESS = 1000
_MOST_PROCESSES = 4

# A file's path, its offset and size in the pack, its mode, and the time that it is to have.
Packed = tuple[str, int, int, int, int]


def unpack(pack: str, tree: str, files: Sequence[Packed], adapt: Callable[[bytes], bytes]) -> dict[str, int]:
    """Gives the stamp of each file that it wrote. `adapt` must be something that can be pickled."""
    count = min(_MOST_PROCESSES, os.cpu_count() or 1, len(files) // _FILES_WORTH_A_PROCESS)
    if count < 2:
        return _unpack(pack, tree, files, adapt)
    from concurrent.futures import ThreadPoolExecutor

    own, *others = (files[len(files) * n // count : len(files) * (n + 1) // count] for n in range(count))
    with ThreadPoolExecutor(len(others)) as pool:
        shares = [pool.submit(_unpack_in_another_process, pack, tree, share, adapt) for share in others]
        stamps = _unpack(pack, tree, own, adapt)
    for share in shares:
        stamps |= share.result()
    return stamps


def _unpack_in_another_process(*job: object) -> dict[str, int]:
    import subprocess

    command = [sys.executable, "-P", "-m", __name__]
    done = subprocess.run(command, cwd=os.sep, input=pickle.dumps(job), capture_output=True, check=False)
    if done.returncode:
        raise OSError(f"a process that wrote files ended with status {done.returncode}")
    result: dict[str, int] | OSError = pickle.loads(done.stdout)
    if isinstance(result, OSError):
        raise result
    return result


def _unpack(pack: str, tree: str, files: Sequence[Packed], adapt: Callable[[bytes], bytes]) -> dict[str, int]:
    prefix, stamps = os.path.join(tree, ""), {}
    with open(pack, "rb") as opened:
        is_empty = not os.fstat(opened.fileno()).st_size
        with memoryview(b"") if is_empty else mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as contents:
            for path, offset, size, mode, modified_ns in files:
                data = adapt(bytes(contents[offset : offset + size]))
                try:
                    stamps[path] = write_new(prefix + path, data, mode, modified_ns)
                except FileExistsError:
                    # Two names that differ only in case are one file on some disks.
                    continue
    return stamps


def write_new(path: str, data: bytes, mode: int, modified_ns: int) -> int:
    """The stamp, if the file was dated back."""
    descriptor = os.open(path, _NEW_FILE, mode & 0o777 | 0o600)
    try:
        while data:
            data = data[os.write(descriptor, data) :]
        if modified_ns and _BY_DESCRIPTOR:
            os.utime(descriptor, ns=(modified_ns, modified_ns))
            return stamp_of(os.fstat(descriptor))
    finally:
        os.close(descriptor)
    if not modified_ns:
        return NO_STAMP
    os.utime(path, ns=(modified_ns, modified_ns))
    return stamp_of(os.lstat(path))


def _take_a_share() -> None:
    pack, tree, files, adapt = pickle.load(sys.stdin.buffer)
    result: dict[str, int] | OSError
    try:
        # If whoever started us is killed and the tree is made anew, we go on writing to the old one.
        os.chdir(tree)
        result = _unpack(pack, "", files, adapt)
    except OSError as error:
        result = error
    pickle.dump(result, sys.stdout.buffer)


if __name__ == "__main__":
    _take_a_share()
