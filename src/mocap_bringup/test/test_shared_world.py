"""Two people in one running show: Ann at a desk, and Bo in an emulated headset through an edge."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from playwright.sync_api import expect

from harness.browser import PATIENCE_MS, Tab, with_hue
from harness.fake_devices import FEW_FRAMES, RATE, TONE_HZ, chromium_with_devices, headset_script
from harness.needs import free_port, program
from harness.processes import housed_in, wait_for
from mocap_relay.client import Client

pytest.importorskip("rclpy", reason="needs ROS")
pytestmark = [pytest.mark.alone, pytest.mark.timeout(300)]
expect.set_options(timeout=PATIENCE_MS)

PROBES = Path(__file__).parents[3] / "testing/harness/probes.js"
# The two spawn points face each other, with the crate half way between them.
SHOW = """
venue: {{seat_rows: 1, spawns: [[0, -1.5, 0, 90], [0, 1.5, 0, -90]]}}
props: [{{name: crate, shape: box, colour: "#808080", position: [0, 0, 1.1], size: 0.3}}]
gateway: {{port: {port}, nats: "nats://127.0.0.1:{nats}"}}
"""
SLOW_GRABS = """() => {
    const { send } = WebSocket.prototype;
    WebSocket.prototype.send = function (data) {
        if (String(data).includes('"grab"')) setTimeout(() => send.call(this, data), 1000);
        else send.call(this, data);
    };
}"""
WIDTH, HEIGHT = 640, 400
TRACKERS, VOICE = 3, 6


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium_with_devices(tmp_path_factory.mktemp("devices")) as browser:
        yield browser


@pytest.fixture(scope="module")
def show(browser, tmp_path_factory):
    """One show for all these tests, as starting it takes longer than they do."""
    folder = tmp_path_factory.mktemp("show")
    port, edge_port, nats = free_port(), free_port(), free_port()
    file = folder / "show.yaml"
    file.write_text(SHOW.format(port=port, nats=nats))
    with housed_in(folder) as processes:
        processes.start(program("nats-server"), "-a", "127.0.0.1", "-p", nats)
        process = processes.mocap("run", file)
        start_edge = partial(processes.mocap, "edge", file, "--port", edge_port)
        edge = start_edge()
        process.wait_for_output("The show is at", timeout=90)
        edge.wait_for_output(str(edge_port), timeout=90)
        yield SimpleNamespace(
            url=f"http://127.0.0.1:{port}",
            edge_url=f"http://127.0.0.1:{edge_port}",
            end_edge=edge.end,
            start_edge=start_edge,
        )


def arrive(browser, url, name, script=""):
    """A page with its entry panel filled in."""
    tab = Tab(browser, WIDTH, HEIGHT, permissions=["microphone", "camera"])
    tab.name = name
    tab.page.add_init_script(PROBES.read_text() + FEW_FRAMES + script)
    tab.page.goto(f"{url}/?quality=lowest")
    tab.page.wait_for_function("window.stage?.propsShown.length")
    press(tab, "Enter")
    tab.page.get_by_label("Name").fill(name)
    tab.page.get_by_label("Walk in").check()
    return tab


@pytest.fixture(scope="module")
def pair(browser, show):
    ann = arrive(browser, show.url, "Ann")
    ann.page.get_by_label("Name").press("Enter")
    # In so small a window, the buttons would cover the crate.
    ann.page.add_style_tag(content="footer * { pointer-events: none !important }")
    bo = arrive(browser, show.edge_url, "Bo", headset_script())
    press(bo, "Enter VR")
    for tab, other in ((ann, bo), (bo, ann)):
        until(tab, f"headOf('{other.name}')")
    return ann, bo


@pytest.fixture
def ann(pair):
    yield pair[0]
    pair[0].page.evaluate("window.hidden = false")
    assert pair[0].errors == []


@pytest.fixture
def bo(pair):
    yield pair[1]
    pair[1].page.evaluate("headset.quaternion.set(0, 0, 0, 1), window.hidden = false")
    assert [error for error in pair[1].errors if "WebSocket connection to" not in error] == []


def press(tab, name):
    """In VR, the emulator's picture covers the buttons."""
    scope = tab.page.locator("dialog[open], body:not(:has(dialog[open])) footer")
    button = scope.get_by_role("button", name=name, exact=True)
    expect(button).to_be_enabled()
    button.evaluate("button => button.click()")


def until(tab, expression):
    return tab.page.wait_for_function(expression, polling=50).json_value()


def call(show, service, **request):
    async def ask():
        async with Client(show.url, patience=60) as operator:
            return await operator.call(service, **request)

    with ThreadPoolExecutor() as pool:  # Playwright has this thread's event loop
        result = pool.submit(asyncio.run, ask()).result()
    assert result["success"], result
    return result


def id_of(show, name):
    def find():
        everyone = call(show, "relay/spectators")["spectators"]
        return next((each["id"] for each in everyone if each["stage_name"] == name), None)

    return wait_for(find, f"{name} to be listed")


def work(bo, side, action):
    """Does something with a controller, and waits until the page has had a frame to notice."""
    bo.page.evaluate(f"""async () => {{
        headset.controllers.{side}.{action};
        const session = headset.activeSession;
        for (const _ of "12") await new Promise(done => session.requestAnimationFrame(done));
    }}""")


def tap(bo, side, button):
    for value in (1, 0):
        work(bo, side, f"updateButtonValue('{button}', {value})")


def seen_at(tab, name):
    """How far across the picture that person is drawn, from 0 to 1."""
    colour = tab.page.evaluate(f"stage.palette.of('{name}').getStyle()")

    def columns():
        found = np.nonzero(with_hue(tab.canvas_pixels(), colour))[1]
        return list(found) if len(found) > 100 else None

    return np.median(wait_for(columns, f"{name} to be drawn")) / WIDTH


def wait_until_beside_home(watcher, walker, least, most=99):
    until(watcher, f"(x => x >= {least} && x <= {most})(Math.abs(headOf('{walker.name}')?.[0]))")


def playing(tab):
    """(2, samples): the last third of a second in each ear."""
    return np.array([ear.split(",") for ear in tab.page.evaluate("listen()")], float)


def loudest(tab):
    """The frequency that the page is playing, and its RMS in each ear."""

    def sound():
        ears = playing(tab)
        # A sound that has only just begun, or all but ended, is too short to have a pitch.
        return [ears] if ears.size and np.array_split(ears, 3, axis=1)[1].std() > 0.001 else None

    (ears,) = wait_for(sound, "a sound", timeout=60)
    spectrum = abs(np.fft.rfft(ears.sum(axis=0) * np.hanning(ears.shape[1])))
    return np.fft.rfftfreq(ears.shape[1], 1 / RATE)[spectrum.argmax()], ears.std(axis=1)


def wait_for_silence(listener, speaker, kind):
    """Until the speaker has sent two seconds' worth of something, and none was heard."""

    def unheard():
        before = listener.page.evaluate("decoded")
        until(speaker, f"sent[{kind}] > {speaker.page.evaluate(f'sent[{kind}]') + 100}")
        return listener.page.evaluate("decoded") == before

    wait_for(unheard, "silence")
    assert not np.any(abs(playing(listener)) > 1e-4)


def test_each_sees_the_other_move(ann, bo):
    apart = np.subtract(until(ann, "headOf('Bo')"), until(bo, "headOf('Ann')"))
    assert_allclose(abs(apart[:2]), [0, 3], atol=0.15)
    assert (seen_at(ann, "Bo"), seen_at(bo, "Ann")) == pytest.approx((0.5, 0.5), abs=0.05)

    # Bo takes a real step to his right, which is Ann's left.
    bo.page.evaluate("""() => {
        const { left, right } = headset.controllers;
        for (const device of [headset, left, right]) device.position.x += 0.8;
    }""")
    wait_until_beside_home(ann, bo, 0.75, 0.85)
    assert seen_at(ann, "Bo") < 0.4
    tap(bo, "left", "y-button")
    wait_until_beside_home(ann, bo, 0, 0.05)

    ann.page.evaluate("window.hidden = true")
    ann.page.keyboard.down("a")
    wait_until_beside_home(bo, ann, 0.5)
    ann.page.keyboard.up("a")
    ann.page.evaluate("window.hidden = false")
    assert seen_at(bo, "Ann") > 0.53
    ann.page.keyboard.press("c")
    wait_until_beside_home(bo, ann, 0, 0.05)

    work(bo, "left", "updateAxes('thumbstick', 0.4, 0)")
    wait_until_beside_home(ann, bo, 0.5)
    work(bo, "left", "updateAxes('thumbstick', 0, 0)")
    tap(bo, "left", "y-button")
    wait_until_beside_home(ann, bo, 0, 0.05)
    assert ann.page.locator("#feed li").count() == 0


def test_a_tone_is_heard_from_its_speaker_unless_muted_or_backstage(show, ann, bo):
    ann.page.evaluate("window.hidden = true")
    ann.page.keyboard.press("m")
    bo.page.evaluate("headset.quaternion.set(0, Math.SQRT1_2, 0, Math.SQRT1_2)")
    hertz, _ = loudest(bo)
    assert hertz == pytest.approx(TONE_HZ, abs=10)
    # Bo has turned left, so Ann is on his right.
    wait_for(lambda: np.divide(*loudest(bo)[1]) < 0.7, "the tone to come from the right")
    bo.page.evaluate("headset.quaternion.set(0, 0, 0, 1)")
    until(bo, "stage.mouths.get('Ann') > 0")
    bo.page.evaluate("window.hidden = true")
    assert ann.page.evaluate("decoded") == 0

    speaker = id_of(show, "Ann")
    call(show, "relay/mute", id=speaker, muted=True)
    expect(ann.page.locator("#microphone")).to_contain_text("Muted by the show")
    wait_for_silence(bo, ann, TRACKERS)
    call(show, "relay/mute", id=speaker, muted=False)
    assert loudest(bo)[0] == pytest.approx(TONE_HZ, abs=10)

    call(show, "relay/set_channel", id=speaker, channel="backstage")
    expect(ann.page.locator("#channel")).to_have_value("backstage")
    wait_for_silence(bo, ann, VOICE)
    call(show, "relay/set_channel", id=speaker, channel="audience")
    ann.page.keyboard.press("m")

    bo.page.evaluate("window.hidden = false")
    tap(bo, "left", "x-button")
    assert loudest(ann)[0] == pytest.approx(TONE_HZ, abs=10)
    tap(bo, "left", "x-button")


def test_of_two_who_grab_a_prop_one_gets_it(show, ann, bo):
    crate = "stage.propsShown[0]"
    bo.page.evaluate("""() => {
        const { x, z } = headset.position;
        headset.controllers.right.position.set(x, 1.1, z - 1.3);
        headset.controllers.left.position.set(x - 0.4, 1.1, z - 1.3);
    }""")
    ann.page.mouse.move(WIDTH / 2, 0.83 * HEIGHT)
    for tab in (ann, bo):
        until(tab, "stage.highlighted === 'crate'")
        tab.page.evaluate(SLOW_GRABS)
    bo.page.evaluate("headset.controllers.right.updateButtonValue('squeeze', 1)")
    ann.page.mouse.down()

    def losers():
        return [tab for tab in (ann, bo) if "has the crate" in tab.page.inner_text("#messages")]

    (loser,) = wait_for(losers, "one of them to be told")
    winner = bo if loser is ann else ann
    assert f"{winner.name} has the crate" in loser.page.inner_text("#messages")
    assert [tab.page.evaluate("stage.held.size") for tab in (winner, loser)] == [1, 0]

    # Ann pulls it down and Bo pulls it up.
    ann.page.mouse.move(WIDTH / 2, 0.99 * HEIGHT)
    work(bo, "right", "position.y += 0.4")
    until(loser, f"{crate}.position.z " + ("> 1.45" if winner is bo else "< 1"))
    ann.page.mouse.up()
    work(bo, "right", "updateButtonValue('squeeze', 0)")


def test_two_hands_or_the_wheel_scale_a_prop(show, ann, bo):
    def take(tab, grab):
        call(show, "props/reset")
        until(
            tab,
            "stage.propsShown.every(p => Math.hypot(p.size - 0.3, p.position.z - 1.1) < 0.01)",
        )
        grab()
        until(tab, "stage.held.size")

    x, z = bo.page.evaluate("[headset.position.x, headset.position.z]")
    work(bo, "right", f"position.set({x + 0.1}, 1.1, {z - 1.4})")
    work(bo, "left", f"position.set({x - 0.1}, 1.1, {z - 1.4})")
    take(bo, lambda: work(bo, "right", "updateButtonValue('squeeze', 1)"))
    until(bo, f"sent[10] > {bo.page.evaluate('sent[10] ?? 0')}")
    work(bo, "left", "updateButtonValue('squeeze', 1)")
    work(bo, "left", "position.x -= 0.2")
    until(ann, "Math.abs(stage.propsShown[0].size - 0.6) < 0.02")
    for side in ("left", "right"):
        work(bo, side, "updateButtonValue('squeeze', 0)")

    ann.page.mouse.move(WIDTH / 2, 0.83 * HEIGHT)
    take(ann, ann.page.mouse.down)
    until(ann, f"sent[10] > {ann.page.evaluate('sent[10] ?? 0')}")
    ann.page.mouse.wheel(0, 600)
    until(bo, "Math.abs(stage.propsShown[0].size - 0.15) < 0.01")
    ann.page.mouse.up()


def test_chat_and_applause_cross_and_typing_presses_no_shortcut(ann, bo):
    line = "wwww mvc1 <b>Bravo</b>"
    ann.page.keyboard.press("t")
    ann.page.keyboard.type(line)
    ann.page.keyboard.press("Enter")
    expect(bo.page.locator("#chat-lines li")).to_have_text(f"Ann {line}")
    ann.page.keyboard.press("Escape")
    assert ann.page.evaluate("stage.firstPerson")
    expect(ann.page.locator("#microphone")).to_have_text("Mic off")

    work(bo, "right", "updateButtonValue('a-button', 1)")
    expect(ann.page.locator("#tally")).to_contain_text("Applause from Bo")
    work(bo, "right", "updateButtonValue('a-button', 0)")


def test_a_cropped_face_goes_only_to_one_who_looks_at_it(ann, bo):
    press(ann, "Camera off")
    size, corners = until(
        bo,
        """(picture => {
        if (!picture) return;
        const pen = new OffscreenCanvas(picture.width, picture.height).getContext("2d");
        pen.drawImage(picture, 0, 0);
        const at = (x, y) => [...pen.getImageData(x, y, 1, 1).data];
        return [[picture.width, picture.height], [at(0, 0), at(79, 119)]];
    })(stage.pictures.get("Ann"))""",
    )
    assert size == [80, 120]
    assert_allclose(corners, [[255, 0, 0, 255]] * 2, atol=40)
    bo.page.evaluate("headset.quaternion.set(0, 1, 0, 0)")
    until(bo, "!stage.pictures.has('Ann')")
    bo.page.evaluate("headset.quaternion.set(0, 0, 0, 1)")
    until(bo, "stage.pictures.has('Ann')")
    press(ann, "Camera on")
    until(bo, "!stage.pictures.has('Ann')")


def test_everyone_is_shown_that_a_take_is_being_recorded(show, ann, bo):
    def red_in_headset():
        return (abs(bo.canvas_pixels() - np.array([216, 31, 60]) / 255).max(axis=-1) < 0.05).sum()

    assert ann.page.locator("#recording").is_hidden()
    assert red_in_headset() < 50
    call(show, "recorder/start", name="house")
    expect(ann.page.locator("#recording")).to_be_visible()
    wait_for(lambda: red_in_headset() > 100, "the sign in the headset")
    call(show, "recorder/stop")
    expect(ann.page.locator("#recording")).to_be_hidden()


def test_a_body_and_a_voice_come_back_with_their_gateway(show, ann, bo):
    work(bo, "left", "updateAxes('thumbstick', 0.4, 0)")
    wait_until_beside_home(ann, bo, 0.5)
    work(bo, "left", "updateAxes('thumbstick', 0, 0)")
    tap(bo, "left", "x-button")
    show.end_edge()
    until(ann, "!headOf('Bo')")  # An edge started at once can be back before the body has gone
    show.start_edge()
    wait_until_beside_home(ann, bo, 0.5)
    until(ann, f"decoded > {ann.page.evaluate('decoded') + 20}")
    tap(bo, "left", "x-button")


def test_a_refused_microphone_is_explained_and_leaving_takes_the_body_away(ann, bo):
    ann.page.context.clear_permissions()
    ann.page.keyboard.press("m")
    expect(ann.page.locator("#messages")).to_contain_text("The microphone is blocked")
    expect(ann.page.locator("#microphone")).to_have_text("Mic off")

    bo.page.evaluate("headset.activeSession.end()")
    until(ann, "!headOf('Bo')")
    press(ann, "Leave")
    until(bo, "!headOf('Ann')")
    expect(bo.page.locator("#notice")).to_contain_text("Nobody is on stage")
