"""The page in a real Chromium, against the running demo."""

import re
import socket

import pytest

from harness.browser import Tab, with_hue
from harness.needs import free_port
from harness.processes import housed_in, wait_for
from harness.shows import node_process

pytest.importorskip("rclpy", reason="needs ROS")
pytestmark = pytest.mark.alone

CAST = ("Shooter", "Champion", "Challenger", "Walker")


@pytest.fixture(scope="module")
def demo(browser, tmp_path_factory):
    """One show for all these tests, as starting it takes longer than they do."""
    folder = tmp_path_factory.mktemp("demo")
    port = free_port()
    with housed_in(folder) as processes:
        process = processes.mocap("demo", "--no-browser", "--port", port)
        process.url = f"http://127.0.0.1:{port}"
        wait_for(lambda: is_listening(port), "the gateway", timeout=90)
        yield process


@pytest.fixture
def tab(browser, demo):
    tab = Tab(browser)
    tab.page.goto(demo.url)
    for name in CAST:
        tag(tab, name).wait_for(state="attached")
    yield tab
    tab.page.close()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def tag(tab, name):
    return tab.page.locator(".tag .name", has_text=name)


def silhouette(tab, pixels, name):
    """The pixels that have the hue of this performer's name tag."""
    colour = tag(tab, name).evaluate("tag => tag.style.getPropertyValue('--colour')")
    return with_hue(pixels, colour)


def wait_until_walker_moves(tab):
    # A click stops the camera following, so that only bodies can change the picture.
    tab.page.mouse.click(400, 250)
    tab.page.get_by_role("button", name="Follow the action").wait_for()
    sightings = []

    def moved():
        walker = silhouette(tab, tab.canvas_pixels(), "Walker")
        if walker.sum() > 100:
            sightings.append(walker)
        return sightings and (sightings[-1] & sightings[0]).sum() < 0.3 * sightings[-1].sum()

    wait_for(moved, "the walker to be drawn somewhere else")


def test_the_page_draws_moving_bodies_and_the_score_without_an_error(tab):
    def everyone_is_drawn():
        pixels = tab.canvas_pixels()
        return all(100 < silhouette(tab, pixels, name).sum() < 8000 for name in CAST)

    wait_for(everyone_is_drawn, "a body in each performer's colour")
    wait_until_walker_moves(tab)

    page = tab.page
    row = page.locator("#scores tr", has_text="Shooter")
    row.locator(".points", has_text=re.compile("^[1-9]")).wait_for()
    page.locator("#feed li", has_text="Shooter").first.wait_for()
    page.locator("#traffic", has_text=re.compile(r"^\d+ ms · [\d.]+ kB/s")).wait_for()
    page.locator("#scores .clock", has_text=re.compile(r"(Round \d|Rest) · 0:\d\d")).wait_for()
    page.get_by_role("button", name="Replay the shot").click()
    page.locator("#replaying").wait_for()
    page.get_by_role("button", name="Behind Challenger").click()
    page.get_by_role("button", name="Behind Champion").wait_for()
    page.locator("#replaying").wait_for(state="hidden")
    assert page.locator("#notice").is_hidden()
    assert page.locator("canvas").get_attribute("data-quality") in ("low", "lowest")
    assert tab.errors == []


def test_the_page_reconnects_by_itself_when_the_gateway_restarts(tab, demo):
    node_process(demo, "relay").terminate()

    tab.page.locator("#notice", has_text="Reconnecting").wait_for()
    tab.page.locator("#state", has_text="Live").wait_for()
    tab.page.locator("#scores tr", has_text="Shooter").wait_for()
    wait_until_walker_moves(tab)
    # Chromium logs each attempt that finds the port closed.
    assert [error for error in tab.errors if "WebSocket connection to" not in error] == []
