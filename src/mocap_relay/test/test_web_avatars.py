"""Avatars and a glTF stage in a real Chromium, fetched through the gateway with a token."""

import json
import subprocess
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imsave

from harness.browser import Tab
from harness.gateway import LiveGateway, body_frame, dancers
from harness.needs import program
from mocap_core import fingers, quat, rig
from mocap_core.frames import FaceFrame, HandFrame
from mocap_relay import clock
from mocap_relay.venue import VenueSettings

WEB = Path(__file__).parents[1] / "web"
AVATARS = {"Ann": "doll.glb", "Bo": "doll.vrm", "Cy": "broken.glb", "Di": "gone.vrm"}
POSES = dancers(0.3, len(AVATARS))
HEAD, WRIST = rig.JOINTS.index("head"), rig.JOINTS.index("left_hand")
INDEX_FINGER = fingers.JOINTS.index("index_proximal")
KNUCKLE = np.array([0.02, 0.09, 0])
"""Of the dolls' left index finger, from the wrist."""
CURL = quat.about(np.array([1.0, 0, 0]), -1.2)
TOLERANCE_M = 0.02
"""The wire rounds each rotation, and the errors add up along a limb."""
JAW_DROP = 0.05
"""What the dolls' one morph target does to their heads."""

# three.js announces each scene to its developer tools. Messages are kept, as the page's fade.
PROBES = """
window.__THREE_DEVTOOLS__ = new EventTarget();
__THREE_DEVTOOLS__.addEventListener("observe", ({detail}) => {
  if (detail.isScene) window.scene ??= detail;
});
window.told = "";
new MutationObserver((changes) => {
  for (const change of changes) for (const node of change.addedNodes) told += node.textContent;
}).observe(document, {childList: true, subtree: true});
"""
VERTICES = """() => (window.scene?.getObjectsByProperty("isSkinnedMesh", true) ?? []).map((skin) =>
  Array.from({length: skin.geometry.attributes.position.count}, (_, i) =>
    [...skin.getVertexPosition(i, skin.position.clone()).applyMatrix4(skin.matrixWorld)]))"""


def write_assets(folder):
    """Returns each doll vertex's joint, and its offset from that joint in the T-pose."""
    bundle = [WEB / "node_modules/.bin/esbuild", "test/write-assets.ts", "--bundle"]
    script = subprocess.check_output([*bundle, "--platform=node"], cwd=WEB)
    printed = subprocess.check_output([program("node"), "-", folder], input=script)
    imsave(folder / "boards.png", np.full((2, 2, 3), [1.0, 0, 1]))
    vertices = np.array(json.loads(printed))
    return vertices[:, 0].astype(int), vertices[:, 1:]


def perform(live, done):
    """Everyone holds a pose, with an open mouth and a bent left index finger."""
    count = len(AVATARS)
    turns = quat.identity(count, 2, fingers.COUNT)
    turns[:, 0, INDEX_FINGER] = CURL
    sure = np.ones((count, 2))
    while not done.wait(0.1):
        bodies = body_frame(clock.now(), POSES, AVATARS)
        live.put(bodies)
        live.put(HandFrame(bodies.origin, bodies.ids, turns, sure, np.zeros((count, 2), int)))
        live.put(FaceFrame(bodies.origin, bodies.ids, ("jawOpen",), np.ones((count, 1))))


@pytest.fixture(scope="module")
def show(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("assets")
    joints, offsets = write_assets(folder)
    venue = VenueSettings(stage="stage.gltf", avatars=AVATARS)
    secret = tmp_path_factory.mktemp("secrets") / "show.secret"
    tab, done = Tab(browser, 640, 400), threading.Event()
    with LiveGateway(assets=folder, venue=venue, secret_file=secret) as live:
        performing = threading.Thread(target=perform, args=[live, done])
        performing.start()
        try:
            tab.page.add_init_script(PROBES)
            tab.page.goto(f"{live.url}/?quality=lowest#token={live.token()}")
            yield tab, joints, offsets
        finally:
            done.set()
            performing.join()
            tab.page.close()


def settled(measure, good):
    """The first measurement that is good, or else the last."""
    deadline = time.monotonic() + 60
    while not good(value := measure()) and time.monotonic() < deadline:
        time.sleep(0.2)
    return value


def test_a_broken_and_a_missing_avatar_are_each_explained(show):
    tab, *_ = show
    for cause in ("broken.glb cannot be shown: it is not a whole", "gone.vrm cannot be shown"):
        tab.page.wait_for_function("cause => told.includes(cause)", arg=cause)
    assert "not in the asset folder. You see a mannequin" in tab.page.evaluate("told")


def test_skinned_avatars_take_the_pose_whatever_their_rest_rotations(show):
    tab, joints, offsets = show
    offsets = offsets - np.outer(joints == HEAD, [0, 0, JAW_DROP])
    finger = joints == rig.COUNT + INDEX_FINGER
    offsets[finger] = KNUCKLE + quat.rotate(CURL, offsets[finger])
    checked = finger | (joints < rig.COUNT)
    joints = np.where(finger, WRIST, joints)[checked]
    turned = quat.rotate(POSES.rotations[:2, joints], offsets[checked])
    wanted = POSES.positions[:2, joints] + turned

    def error():
        skins = sorted(tab.page.evaluate(VERTICES), key=lambda skin: skin[0][1])
        return np.abs(np.array(skins)[:, checked] - wanted).max() if len(skins) == 2 else np.inf

    assert settled(error, lambda metres: metres < TOLERANCE_M) < TOLERANCE_M


def test_the_avatars_and_the_stages_own_texture_are_drawn(show):
    tab, *_ = show

    def shares():
        red, green, blue = np.moveaxis(tab.canvas_pixels(), -1, 0)
        dolls = (green > 0.3) & (green > 3 * np.maximum(red, blue))
        boards = np.minimum(red, blue) > np.maximum(0.3, 3 * green)
        return dolls.mean() > 0.01, boards.mean() > 0.05

    assert settled(shares, all) == (True, True)
    assert [error for error in tab.errors if "404" not in error] == []
