"""Run each test file in the working folder under its own runner, and write outcomes.json."""

import glob
import json
import os
import random
import sys
import time
import unittest

import pytest

passed = {}


def note(name, success):
    passed[name] = passed.get(name, True) and success


class Plugin:
    def pytest_runtest_logreport(self, report):
        note(report.nodeid, report.passed)

    def pytest_collectreport(self, report):
        if not report.passed:
            note(report.nodeid, False)


class Result(unittest.TestResult):
    looped = None

    def note(self, test, error, label=""):
        module, cls, method = test.id().split(".")
        note(f"{module}.py::{cls}::{method}{label}", error is None)
        if error:
            print(test.id(), label, repr(error[1]))

    def addSuccess(self, test):
        if test is not self.looped:
            self.note(test, None)

    def addError(self, test, error):
        self.note(test, error)

    addFailure = addError

    def addSubTest(self, test, subtest, error):
        self.looped = test
        self.note(test, error, subtest.id()[len(test.id()) + 1 :])


def world():
    return os.getcwd(), random.getstate(), time.time, sys.stdin, os.environ.get("SAMPLE_MODE")


before = world()
sys.path.insert(0, os.getcwd())
# Twice, since a test must leave nothing behind that changes its next run.
for _ in range(2):
    for name in sorted(glob.glob("test_*_unittest*.py")):
        unittest.defaultTestLoader.loadTestsFromName(name[:-3]).run(Result())
files = sorted(glob.glob("test_*_pytest*.py"))
options = ["-q", "--tb=line", "--assert=plain", "-p", "no:cacheprovider", "-W", "error::pytest.PytestCollectionWarning"]
pytest.main([*options, "--keep-duplicates", *files, *files], plugins=[Plugin()])
with open("outcomes.json", "w", encoding="utf-8") as file:
    json.dump(passed, file)
if world() != before:
    sys.exit("a pin was not undone")
