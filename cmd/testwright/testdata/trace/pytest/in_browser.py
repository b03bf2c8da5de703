import os
import time
import urllib.request

import pytest
from playwright.sync_api import expect


@pytest.fixture(scope="session")
def browser_type_launch_args():
    return {"executable_path": os.environ["BROWSER"]}


def test_loads_while_python_is_busy(page):
    page.goto(f"{os.environ['ECHO']}/page")
    page.evaluate("setTimeout(() => fetch('/later'), 100)")
    while urllib.request.urlopen(f"{os.environ['ECHO']}/seen/later").status != 200:
        time.sleep(0.05)
    page.request.get(f"{os.environ['ECHO']}/api")


def test_adds_a_task(page):
    page.goto(os.environ["BASE_URL"])
    page.get_by_label("Username").fill("member")
    page.get_by_label("Password").fill(os.environ["WORDS"])
    page.get_by_role("button", name="Sign in").click()
    page.get_by_label("New task").fill("Ship it")
    page.get_by_label("Priority").select_option("high")
    with page.expect_response(lambda response: response.status == 500):
        page.get_by_role("button", name="Add task").click()
    expect(page.get_by_label("New task")).to_have_value("Done", timeout=100)
