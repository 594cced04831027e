"""The control room in a real Chromium, against a running show that needs invitations."""

import contextlib
import csv
import re
import socket
import time
import zipfile
from types import SimpleNamespace

import numpy as np
import pytest
from playwright.sync_api import expect

from harness.browser import PATIENCE_MS, Tab, chromium
from harness.needs import free_port
from harness.processes import housed_in, wait_for
from harness.shows import Watcher, node_process
from mocap_relay import clock, tokens

pytest.importorskip("rclpy", reason="needs ROS")
pytestmark = [pytest.mark.alone, pytest.mark.timeout(300)]
expect.set_options(timeout=PATIENCE_MS)

SHOW = """
sources:
  - {{type: xsens, name: suit, port: {suit_port}}}
  - {{type: scripted, act: shoot, performer: Shooter, publish: skeletons}}
games: [basketball]
cues: [lights up, blackout]
venue: {{seat_rows: 1}}
props: [{{name: crate, position: [2, 2, 0.15]}}]
gateway: {{port: {port}, secret_file: show.secret}}
"""
HOSTILE = "=1+1<img src=x onerror=alert(1)>"
# Compiling the scene's shaders in software is most of a page's cost, and the controls need none.
WITHOUT_WEBGL = """
    const { getContext } = HTMLCanvasElement.prototype;
    HTMLCanvasElement.prototype.getContext = function (kind) {
        return kind === "2d" ? getContext.call(this, kind) : null;
    };
"""
# A member of the audience, written from the protocol alone. She hums, and holds on to the crate.
GUEST = """async (token) => {
    const guest = (window.guest = { heard: [], facts: {} });
    const join = (path, hello, take) => new Promise((resolve) => {
        const socket = new WebSocket(`ws://${location.host}/${path}`);
        socket.binaryType = "arraybuffer";
        socket.onopen = () => socket.send(JSON.stringify({ type: "hello", version: 1, ...hello }));
        socket.onmessage = ({ data }) => {
            const message = typeof data === "string" ? JSON.parse(data) : new Uint8Array(data);
            if (message.type === "welcome") resolve([socket, message]);
            else take(message);
        };
    });
    const named = (kind, name, rest) => {
        const head = new DataView(new ArrayBuffer(9));
        head.setBigUint64(0, (BigInt(Date.now() * 10) << 8n) | BigInt(kind), true);
        head.setUint16(7, name.length, true);
        return new Blob([head, name, rest]);
    };
    const hello = { token, presence: { place: "seat" } };
    const [main, { ticket }] = await join("ws", hello, (message) => {
        if (message[0] === 1) main.send(Uint8Array.of(5, ...message.slice(1, 7)));
        if (message.type === "you") guest.you = message;
        if (message.type === "fact") guest.facts[message.key] = message.value;
        if (message.kind === "chat") guest.heard.push(message.details.text);
    });
    const [media] = await join("media", { ticket }, () => {});
    guest.send = (message) => main.send(JSON.stringify(message));
    setInterval(() => {
        media.send(named(6, "", Uint8Array.of(20, 0xf8, 0xff, 0xfe)));
        main.send(named(10, "crate", Float32Array.of(2, 0, 1, 0, 0, 0, 1, 0.3)));
    }, 50);
}"""
EXPECTED_ERRORS = "WebSocket connection to|creating WebGL context"


@pytest.fixture(scope="module")
def browser():
    """Painting a page of panels through SwiftShader makes each press several times slower."""
    with chromium("--disable-gpu-compositing") as browser:
        yield browser


@pytest.fixture(scope="module")
def show(browser, tmp_path_factory):
    """One show for all these tests, as starting it takes longer than they do."""
    folder = tmp_path_factory.mktemp("show")
    port, suit_port = free_port(), free_port(socket.SOCK_DGRAM)
    (folder / "show.yaml").write_text(SHOW.format(port=port, suit_port=suit_port))
    secret = tokens.read_secret(folder / "show.secret", create=True)
    token = tokens.sign(tokens.Grant(tokens.Role.OPERATOR, expires=clock.now() + 3600), secret)
    with housed_in(folder) as processes:
        process = processes.mocap("run", folder / "show.yaml")
        process.wait_for_output("The show is at", timeout=90)
        address = f"http://127.0.0.1:{port}/control?quality=lowest#token={token}"
        yield SimpleNamespace(process=process, address=address, suit_port=suit_port)


@contextlib.contextmanager
def opened(browser, address, *size, drawn, **options):
    tab = Tab(browser, *size, **options)
    with contextlib.closing(tab.page):
        if not drawn:
            tab.page.add_init_script(WITHOUT_WEBGL)
        tab.page.goto(address)
        yield tab.page
    assert [error for error in tab.errors if not re.search(EXPECTED_ERRORS, error)] == []


@pytest.fixture
def page(browser, show, request):
    """A tablet, on which every node of the show has reported."""
    drawn = getattr(request, "param", None) == "drawn"
    with opened(browser, show.address, 1024, 768, drawn=drawn, has_touch=True) as page:
        for node in ("recorder", "replayer", "stage"):
            page.locator("#panel-System th", has_text=node).wait_for(state="attached")
        expect(row(page, "Roles and performers", "Shooter")).to_be_visible()
        yield page


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()


def row(page, section, name):
    named = page.locator("th bdi").get_by_text(name, exact=True)
    return page.get_by_role("region", name=section, exact=True).locator("tr", has=named)


def logged(page, words):
    return page.get_by_role("region", name="Log").locator("li", has_text=words).first


def download(page, button):
    with page.expect_download() as started:
        press(page, button)
    return started.value.path()


def invite(page, role, name):
    open_tab(page, "Audience")
    form = page.get_by_role("form", name="Invite")
    form.get_by_label("Role").select_option(role)
    form.get_by_label("Name").fill(name)
    press(form, "Make a link")
    return page.get_by_label(f"Link for {name}").input_value()


def hips(watcher, name, frames):
    """Where the audience sees someone in the next so many frames."""
    first = len(watcher.frames())

    def seen():
        return [frame[name]["positions"][0] for frame in watcher.frames()[first:] if name in frame]

    wait_for(lambda: len(seen()) >= frames, f"{frames} frames of {name}", timeout=60)
    return np.array(seen())


@pytest.mark.parametrize("page", ["drawn"], indirect=True)
def test_an_operator_runs_a_night(page, show, processes, data):
    def wear_the_suit():
        clip = data / "cmu/bvh/09_01.bvh"
        return processes.mocap("sim", "xsens", clip, "--port", show.suit_port, "--loop")

    suit = wear_the_suit()
    audience = Watcher(processes, invite(page, "spectator", "Stalls"))

    # Cast.
    open_tab(page, "Cast")
    press(page, "Edit 09_01")
    page.get_by_label("Name on stage").fill("Hamlet")
    page.get_by_label("Left, m").fill("20")
    page.get_by_label("Understudy").select_option("idle")
    press(page, "Save")
    hamlet = row(page, "Roles and performers", "Hamlet")
    expect(hamlet).to_contain_text(re.compile(r"live\s*[1-9]\d* Hz\s*[\d.]+ %\s*\d+ ms"))
    assert np.all(hips(audience, "Hamlet", 10)[:, 1] > 15)
    expect(page.get_by_role("region", name="Live stage").locator(".tags")).to_contain_text("Hamlet")

    # Record, and fire a cue.
    page.get_by_label("Name of the next take").fill("act 1")
    press(page, "Record")
    expect(page.get_by_role("form", name="Recorder")).to_contain_text("act 1")
    press(page, "Go lights up")
    (cue,) = wait_for(lambda: audience.events("cue"), "the cue")
    assert cue["name"] == "lights up"

    # Lose the source: the operator is warned, and the audience sees the understudy stand still.
    warnings = page.get_by_role("alert", name="Warnings")
    suit.end()
    expect(warnings).to_contain_text("Hamlet has gone quiet; the understudy is on")
    expect(warnings).to_contain_text("suit sends nothing")
    expect(row(page, "Sources", "suit")).to_contain_text(f"port {show.suit_port}")
    assert warnings.inner_text().count("Hamlet") == 1
    assert np.ptp(hips(audience, "Hamlet", 30), axis=0).max() < 0.2

    # Regain it.
    suit = wear_the_suit()
    expect(hamlet).to_contain_text("live")
    expect(warnings).not_to_contain_text(re.compile("Hamlet|suit"))
    wait_for(lambda: np.ptp(hips(audience, "Hamlet", 30), axis=0).max() > 0.5, "a run")

    # Stop, and keep the take.
    press(page, "Stop recording")
    open_tab(page, "Takes")
    press(page, "Rename act 1")
    page.get_by_label("New name").fill("first night")
    press(page, "Save")
    expect(row(page, "Takes", "first night")).to_contain_text("Hamlet")
    with zipfile.ZipFile(download(page, "Download first night")) as take:
        assert "first night/metadata.yaml" in take.namelist()

    # Replay it slowly, from a place scrubbed to.
    press(page, "Replay first night")
    transport = page.get_by_role("region", name="Replay", exact=True)
    expect(transport).to_contain_text("first night")
    for switch in ("Loop", "0.1\N{MULTIPLICATION SIGN}"):
        press(transport, switch)
        expect(transport.get_by_role("button", name=switch, pressed=True)).to_be_visible()
    wait_for(lambda: "Hamlet 2" in audience.performers(), "the recorded Hamlet", timeout=60)
    press(transport, "Pause")
    scrubber = transport.get_by_role("slider")
    scrubber.fill("1")
    expect(page.locator("#panel-System tr", has_text="replayer")).to_contain_text("position 1.0")
    started = time.monotonic()
    press(transport, "Play")
    position = wait_for(lambda: max(float(scrubber.input_value()) - 1.1, 0), "it to play") + 0.1
    assert position < 0.1 * (time.monotonic() - started) + 0.06
    press(transport, "Stop")
    expect(transport).to_contain_text("Nothing is being replayed")
    expect(page.get_by_role("alert", name="Failures")).to_be_empty()
    assert page.evaluate("document.documentElement.scrollHeight") == 768


def test_the_keyboard_is_enough_and_reports_leave_it_alone(page):
    keys = page.keyboard

    def tab_to(name):
        target = page.get_by_role("button", name=name)
        expect(target).to_be_visible()
        for _ in range(40):
            keys.press("Tab")
            if target.evaluate("button => button === document.activeElement"):
                return target
        pytest.fail(f"Tab never reaches {name}")

    keys.press("1")
    freeze = tab_to("Freeze Shooter")
    for frozen in ("true", "false"):
        keys.press("Space")
        expect(freeze).to_have_attribute("aria-pressed", frozen)
    edit = tab_to("Edit Shooter")
    keys.press("Enter")
    keys.type("Number 2")
    now = page.locator(".top time")
    expect(now).not_to_have_text(now.inner_text())
    keys.type("3 g")
    expect(page.get_by_label("Name on stage")).to_have_value("Number 23 g")
    keys.press("Escape")
    expect(edit).to_be_focused()
    assert logged(page, "Cue").count() == 0
    keys.press("Enter")
    tab_to("Remove the role")
    keys.press("Enter")
    keys.press("Enter")
    expect(row(page, "Roles and performers", "Shooter")).to_contain_text("no role")
    expect(edit).to_be_focused()

    keys.press("g")
    expect(page.get_by_role("button", name="Go blackout")).to_be_visible()
    keys.press("3")
    tab_to("New game")
    keys.press("Enter")
    keys.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("the score is cleared")


def test_a_role_is_added_cast_hidden_and_removed_and_a_source_calibrated(page):
    press(page, "Add a role")
    page.get_by_label("Name on stage").fill("Yorick")
    press(page, "Save")
    yorick = row(page, "Roles and performers", "Yorick")
    expect(yorick).to_contain_text("not cast")
    press(page, "Edit Yorick")
    page.get_by_label("Played by").select_option(label="Shooter")
    page.get_by_label("Seen by").select_option("operators")
    press(page, "Save")
    expect(yorick).to_contain_text(re.compile(r"Shooter · seen by operators\s*live"))
    press(page, "Hide Yorick")
    expect(yorick).to_contain_text("hidden")
    press(page, "Edit Yorick")
    press(page, "Remove the role Yorick")
    press(page, "Confirm: Remove the role Yorick")
    expect(row(page, "Roles and performers", "Shooter")).to_contain_text("no role")

    press(page, "Calibrate suit")
    page.get_by_label("Pose").select_option("clear")
    page.get_by_label("Wait first").fill("0")
    press(page, "Calibrate")
    expect(page.get_by_role("status")).to_contain_text("Calibrate suit: ")


def test_guests_come_and_go_and_their_names_stay_text(page, browser, processes):
    open_tab(page, "Audience")
    page.get_by_role("form", name="Invite").get_by_label("Role").select_option("performer")
    press(page, "Make a link")
    expect(page.get_by_role("alert", name="Failures")).to_contain_text(re.compile("failed: .*name"))

    invite(page, "performer", "Ophelia")
    address = page.get_by_label("Their monitor").input_value().replace("?", "?quality=lowest&")
    with opened(browser, address, 480, 320, drawn=True) as monitor:
        spectator = processes.mocap("watch", invite(page, "spectator", HOSTILE))
        expect(monitor.locator("header")).to_contain_text("1 watching")
        expect(monitor.locator(".tags")).to_contain_text(HOSTILE)
        expect(row(page, "Spectators", HOSTILE)).to_contain_text(re.compile(r"\d+ ms"))
        page.get_by_label("Any other cue").fill(HOSTILE)
        press(page, "Fire")
        expect(monitor.get_by_role("status")).to_have_text(HOSTILE)
        assert page.locator("img").count() == monitor.locator("img").count() == 0

        press(page, f"Remove {HOSTILE}")
        press(page, f"Confirm: Remove {HOSTILE}")
        spectator.wait_for_output("removed")
        expect(monitor.locator("header")).to_contain_text("0 watching")
        press(page, "Change the role of Ophelia")
        page.get_by_label("New role").select_option("spectator")
        press(page, "Save")
        expect(monitor.get_by_role("alert")).to_contain_text("The monitor is for performers")

    with download(page, "Download the log as CSV").open(encoding="utf-8-sig") as file:
        lines = [(line["subject"], line["text"]) for line in csv.DictReader(file)]
    assert (f"'{HOSTILE}", "arrives as spectator") in lines
    open_tab(page, "System")
    expect(page.locator(".chart canvas")).to_have_count(4)
    with download(page, "Download the load as CSV").open(encoding="utf-8-sig") as file:
        samples = list(csv.DictReader(file))
    assert max(float(sample["sent_kb_s"]) for sample in samples) > 0


def test_the_house_is_heard_muted_moved_and_answered(page):
    token = invite(page, "spectator", "Ann").partition("#token=")[2]
    page.evaluate(GUEST, token)

    def guest_finds(condition):
        wait_for(lambda: page.evaluate(f"guest.{condition}"), condition)

    def guest_sends(**message):
        page.evaluate("message => guest.send(message)", message)

    house, chat = (page.get_by_role("region", name=name, exact=True) for name in ("House", "Chat"))
    ann = row(page, "Spectators", "Ann")
    expect(house).to_contain_text("Speaking:Ann")
    expect(ann).to_contain_text("speaking")
    expect(ann).to_contain_text("spectator · seated")
    guest_sends(type="chat", text=HOSTILE)
    expect(chat).to_contain_text(f"audience Ann {HOSTILE}")
    guest_sends(type="react", name="applause")
    expect(chat.get_by_role("group", name="Reactions")).to_have_text("applause 1")

    for channel, text in (("backstage", "stand by"), ("audience", "welcome")):
        chat.get_by_label("Channel to write to").select_option(channel)
        chat.get_by_label("Message").fill(text)
        press(chat, "Send")
        expect(chat.locator("li").first).to_contain_text(re.compile(f"{channel} .* {text}"))
    guest_finds("heard.includes('welcome')")
    assert page.evaluate("guest.heard") == [HOSTILE, "welcome"]

    for muted, speakers in (("true", "Nobody is speaking"), ("false", "Ann")):
        press(page, "Mute Ann")
        guest_finds(f"you.muted === {muted}")
        expect(ann.get_by_role("button", name="Mute Ann")).to_have_attribute("aria-pressed", muted)
        expect(house).to_contain_text(speakers)
    press(page, "Mute the audience")
    expect(house).to_contain_text("Nobody is speaking")
    for choice, channel in (("Stage", "stage"), ("Their choice", "audience")):
        page.get_by_label("Channel of Ann").select_option(label=choice)
        guest_finds(f"you.channel === '{channel}'")
        expect(page.get_by_label("Channel of Ann")).to_have_value(channel)
    press(page, "Mute the audience")
    guest_finds("facts.venue.audience_muted === false")
    for viewers in ("operators", "everyone"):
        page.get_by_label("Who sees the audience").select_option(viewers)
        guest_finds(f"facts.venue.audience_seen_by === '{viewers}'")

    open_tab(page, "Cast")
    guest_sends(type="prop", action="grab", name="crate")
    expect(row(page, "Props", "crate")).to_contain_text("Ann")
    press(page, "Reset props for everyone")
    press(page, "Confirm: Reset props for everyone")
    expect(row(page, "Props", "crate")).to_contain_text("free")
    expect(page.get_by_role("alert", name="Failures")).to_be_empty()
    assert page.locator("img").count() == 0


def test_a_lost_connection_is_plain_and_loses_nothing_typed(page, show):
    page.get_by_label("Any other cue").fill("thunder")
    relay = node_process(show.process, "relay")
    relay.suspend()
    try:
        expect(page.locator(".top").get_by_role("alert")).to_contain_text("No connection")
        press(page, "Fire")
        expect(page.get_by_role("alert", name="Failures")).to_contain_text("no connection")
    finally:
        relay.resume()
    expect(page.locator(".top")).to_contain_text("Connected")
    expect(page.get_by_label("Any other cue")).to_have_value("thunder")
    page.reload()
    expect(logged(page, "Connection lost")).to_be_attached()
