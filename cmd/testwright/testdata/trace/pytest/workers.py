import os


def test_passes():
    assert 2 > 1


def test_is_killed(record_property):
    record_property("last words", None)
    os.kill(os.getpid(), 9)
