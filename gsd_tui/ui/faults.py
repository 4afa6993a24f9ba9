"""Any exception of a background job, as an error that can be shown."""

import traceback

from gsd_tui.model.errors import GsdError, refused_by_system


class Unexpected(GsdError):
    title = "Unexpected error"


def as_error(fault: BaseException) -> GsdError:
    if isinstance(fault, GsdError):
        return fault
    if isinstance(fault, OSError):
        return refused_by_system(fault)
    # The app stays open all day, and loads much of itself only when it is needed.
    if isinstance(fault, ImportError):
        return GsdError(f"a part of gsd-tui cannot be loaded: {fault}", "If it was upgraded, quit and open it again.")
    frames = traceback.extract_tb(fault.__traceback__)[-3:]
    where = "\n".join(f"{frame.filename.rpartition('gsd_tui')[2]}:{frame.lineno} in {frame.name}" for frame in frames)
    return Unexpected(f"{type(fault).__name__}: {fault}", f"This is a fault in gsd-tui. It arose at:\n{where}")
