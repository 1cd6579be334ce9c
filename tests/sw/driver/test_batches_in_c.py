"""The driver's batch call, with the queue and without."""

from pathlib import Path

import pytest
from support import in_full
from support.c_programs import PLATFORM, assert_passes
from support.tops import PROFILE, TOPS

from kyanite._spec.front_ends import Attachment


@pytest.mark.parametrize(
    ("profile", "top"), [("mid", "dma"), *in_full(("mid", "wide"), (PROFILE, "window"))]
)
def test_batches(tmp_path, profile, top):
    sources = Path(__file__).with_name("queue_test.c"), PLATFORM / "kyanite_bare_metal.c"
    flags, attachment = [f"-DHAS_QUEUE={top != 'window':d}"], TOPS.get(top, Attachment())
    assert_passes(tmp_path, profile, *sources, flags=flags, attachment=attachment)
