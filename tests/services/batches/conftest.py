from contextlib import suppress

import psutil
import pytest

from tests.services.batches.phases import PhaseUnderTest
from tests.support import wait_until


@pytest.fixture
def phase(tmp_path):
    """No test may leave a process behind."""
    phase = PhaseUnderTest(tmp_path)
    yield phase
    try:
        wait_until(lambda: not phase.processes())
    finally:
        for process in phase.processes():
            with suppress(psutil.Error):
                process.kill()
