"""`@pytest.mark.sampled(n)` runs a seeded `n` of a test's cases, unless all are called for.

With `among="topic"`, the `n` are drawn from the cases of all tests that name that topic.
"""

import os
import random
from collections import defaultdict

import pytest

from support.sampling import FULL, MUTATING


def pytest_configure(config):
    config.addinivalue_line("markers", "sampled(n, among): `make test` runs n of these cases")


# Last, so that a case which is asked for by name is not drawn out.
@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    if FULL or MUTATING or config.option.markexpr == "lint":
        return
    tests, left_out = defaultdict(list), set()
    for item in items:
        if marker := item.get_closest_marker("sampled"):
            topic = marker.kwargs.get("among", item.nodeid.partition("[")[0])
            tests[topic, *marker.args].append(item)
    for (name, count), cases in tests.items():
        random.Random(f"{os.environ.get('KYANITE_SEED', '0')}/{name}").shuffle(cases)
        left_out.update(cases[count:])
    config.hook.pytest_deselected(items=[item for item in items if item in left_out])
    items[:] = [item for item in items if item not in left_out]
