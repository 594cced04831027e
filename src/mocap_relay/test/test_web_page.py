"""The page in a real Chromium, against a gateway with no ROS behind it."""

import asyncio
import contextlib
import itertools
import threading

import pytest

from harness.browser import Tab
from harness.needs import free_port
from mocap_core.frames import NANOSECONDS, BodyFrame, Origin
from mocap_core.poses import Poses
from mocap_relay import clock, tokens
from mocap_relay.gateway.server import Gateway
from mocap_relay.settings import GatewaySettings

MARKUP = "<img src=x onerror=alert(1)>"
NAMES = (MARKUP, "زينب 踊り 🎭")


async def perform(gateway, ready, done):
    """Two people stand in the world `gym`; the world `empty` stays so."""
    async with gateway:
        world = gateway.worlds["gym"]
        score = {"game": MARKUP, "players": NAMES, "points": [2, 5], "attempts": [1, 4]}
        world.set_fact("score/test", score)
        poses = Poses.t_pose(2)
        poses.positions[1, :, 1] += 2
        ready.set()
        for frame in itertools.takewhile(lambda _: not done.is_set(), itertools.count(1)):
            now = clock.now()
            origin = Origin("test", 1, frame, int(now * NANOSECONDS))
            world.scene.put_bodies(BodyFrame(origin, ("a", "b"), NAMES, poses), now)
            event = {"kind": "miss", "performer": MARKUP, "details": {}}
            world.add_event({"stream": "test#1", "sequence": frame, "time": now, **event}, now)
            gateway.pacers["gym"].poke()
            await asyncio.sleep(0.25)


@pytest.fixture(scope="module")
def show(tmp_path_factory):
    """The page's address, and a spectator's token."""
    secret_file = tmp_path_factory.mktemp("gateway") / "show.secret"
    secret = tokens.read_secret(secret_file, create=True)
    settings = GatewaySettings(port=free_port(), secret_file=secret_file)
    ready, done = threading.Event(), threading.Event()
    serving = perform(Gateway(settings, ["empty", "gym"]), ready, done)
    thread = threading.Thread(target=asyncio.run, args=[serving])
    thread.start()
    assert ready.wait(30)
    grant = tokens.Grant(tokens.Role.SPECTATOR, expires=clock.now() + 3600)
    yield settings.url, tokens.sign(grant, secret)
    done.set()
    thread.join()


@pytest.fixture
def phone(browser):
    tab = Tab(browser, 360, 640, is_mobile=True, has_touch=True)
    with contextlib.closing(tab.page):
        yield tab.page
    assert tab.errors == []


def test_names_are_text_and_every_panel_fits_a_phone(show, phone):
    url, token = show
    phone.goto(f"{url}/?world=gym#token={token}")
    for name in NAMES:
        phone.locator("#tags").get_by_text(name, exact=True).wait_for(state="attached")
    phone.locator("#feed li", has_text=f"{MARKUP} misses").first.wait_for(state="attached")
    phone.locator("#scores table").wait_for()
    cells = phone.locator("#scores td").all_text_contents()
    assert cells == [NAMES[1], "4", "5", MARKUP, "1", "2"]
    assert phone.locator("img").count() == 0
    for panel in ("#connection", "#scores table", "#feed"):
        box = phone.locator(panel).bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= 360, panel


def test_the_page_says_why_it_shows_nobody(show, phone):
    url, token = show
    notice = phone.locator("#notice")
    phone.goto(url)
    notice.get_by_text("This show needs a valid invitation").wait_for()
    phone.evaluate("token => { location.hash = `token=${token}` }", token)
    notice.get_by_text("Nobody is on stage").wait_for()
    phone.goto(f"{url}/?world=moon#token={token}")
    notice.get_by_text("There is no such world").wait_for()
    assert "moon" in notice.inner_text()
