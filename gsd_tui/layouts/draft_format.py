"""What drafting asks of a layout."""

from typing import Protocol


class DraftFormat(Protocol): ...
