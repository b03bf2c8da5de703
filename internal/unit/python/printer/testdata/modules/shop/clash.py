"""Names that a test file also needs for something else."""

import os

total = 0


def clash(value):
    return value


def setting(name):
    return os.environ[name]


class TestCard:
    def __init__(self, value):
        self.value = value


format = list = Path = date = pytest = test_connection = result = größe = setup_module = clash
