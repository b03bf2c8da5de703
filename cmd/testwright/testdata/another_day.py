"""A pytest plugin that changes what a repeatable test must not depend on: the day and the order."""

import datetime
import os
import time

import pytest

_now = time.time
# date.today() asks time.time().
time.time = lambda: _now() + 400 * 24 * 3600
assert datetime.date.today() > datetime.date.fromtimestamp(_now())

ORDER = os.environ["ORDER"]


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session):
    assert session.items and not session.testsfailed
    items = session.items[::-1] if ORDER == "reversed" else session.items
    for item in items:
        if ORDER == "alone" and hasattr(os, "fork"):
            if os.fork() == 0:
                item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
                os._exit(min(session.testsfailed, 1))
            assert os.wait()[1] == 0, f"{item.nodeid} fails on its own"
            continue
        for _ in range(2 if ORDER == "twice" else 1):
            item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
    return True
