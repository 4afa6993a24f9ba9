"""Regular expressions that are compiled on first use. Compiling them all would be a fifth of what `status` costs."""

import re
from typing import Any, cast


class _Deferred:
    def __init__(self, source: str, flags: int) -> None:
        self.pattern, self._flags = source, flags

    def __getattr__(self, name: str) -> Any:
        # Once it is set, this is not called for that name again.
        setattr(self, name, found := getattr(re.compile(self.pattern, self._flags), name))
        return found


def deferred(source: str, flags: int = 0) -> re.Pattern[str]:
    """Call its methods; the functions of `re` do not take it."""
    return cast("re.Pattern[str]", _Deferred(source, flags))
