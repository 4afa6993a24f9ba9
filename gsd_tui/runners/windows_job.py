"""On Windows, a job holds a process and all that it starts, and the system ends them when the job's handle closes.

Git's bash passes neither the environment nor a parent on in a way that Windows can see, so nothing else finds them.
"""

import ctypes
import struct
import sys
from collections.abc import Callable

_EXTENDED_LIMITS = 9
_KILL_ON_CLOSE = 0x2000
_SET_QUOTA_AND_TERMINATE = 0x0101
# The flags follow two 64-bit time limits. The rest of the structure stays zero.
_FLAGS_OFFSET = 16
_LIMITS_BYTES = 144 if struct.calcsize("P") == 8 else 112


def put_in_job(process_id: int) -> Callable[[], object]:
    """Gives what ends the job's processes. They also end with us, however we die."""
    if sys.platform != "win32":
        raise OSError("only Windows has jobs")
    kernel = ctypes.WinDLL("kernel32")
    kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = ctypes.c_void_p
    job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
    limits = ctypes.create_string_buffer(_LIMITS_BYTES)
    struct.pack_into("I", limits, _FLAGS_OFFSET, _KILL_ON_CLOSE)
    kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, _LIMITS_BYTES)
    process = ctypes.c_void_p(kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, process_id))
    kernel.AssignProcessToJobObject(job, process)
    kernel.CloseHandle(process)
    return lambda: kernel.CloseHandle(job)
