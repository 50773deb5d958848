"""The order in which parallel workers take test files, so that all finish together and no core idles."""

from collections import defaultdict

import pytest

PROCESS_FIXTURES = {"browser", "new_desk", "postgres", "running_desk"}
# A test on the database takes about as long as this many without.
DATABASE_WEIGHT = 20


def pytest_itemcollected(item):
    if PROCESS_FIXTURES & set(item.fixturenames) or {"Desk", "ForkedDesk"} & set(vars(item.module)):
        item.add_marker("processes")


def weight(tests):
    return sum(DATABASE_WEIGHT if test.get_closest_marker("database") else 1 for test in tests)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    """Longest first. Files that wait on processes alternate with those that compute, and none comes last."""
    if not hasattr(config, "workerinput"):
        return
    files = defaultdict(list)
    for item in items:
        files[item.path].append(item)
    waiting, computing = [], []
    for tests in sorted(files.values(), key=weight, reverse=True):
        (waiting if any(test.get_closest_marker("processes") for test in tests) else computing).append(tests)
    for turn, tests in enumerate(waiting):
        computing.insert(3 * turn, tests)
    items[:] = [test for tests in computing for test in tests]
