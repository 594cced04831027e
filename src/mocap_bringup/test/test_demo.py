import dataclasses
import itertools
import lzma
import os
import re
import shutil

import numpy as np
import pytest

from harness.needs import free_port
from harness.processes import wait_for
from harness.shows import Watcher
from mocap_bringup import clip_cache
from mocap_bringup.demo import FAVOURITES, demo_show, downloaded_favourites
from mocap_core.errors import MocapError
from mocap_core.motion_files import read_motions
from mocap_core.placement import Placement
from mocap_sports import offline

RING = np.array([4.225, 0, 3.048])


def placed(source):
    settings = source.settings
    (motion,) = read_motions(settings.file)
    poses = Placement(settings.position, settings.yaw).apply(motion.poses)
    return dataclasses.replace(motion, performer=settings.performer, poses=poses)


def test_clips_shoot_at_the_ring_and_keep_out_of_each_others_way(data):
    stems = ["06_14", "05_02", "06_15", "09_12", "14_08"]
    show = demo_show(3000, [data / f"cmu/bvh/{stem}.bvh.xz" for stem in stems])
    motions = {source.settings.performer: placed(source) for source in show.sources}
    assert set(motions) == {*stems, *(f"{stem} (inferred)" for stem in stems)}
    for source in show.sources:
        assert (source.settings.publish == "trackers") == ("inferred" in source.settings.name)

    (game,) = show.worlds["mocap"].games
    assert game.settings.players == ("06_14", "06_15")
    unaided = dataclasses.replace(game.settings, assist=0)
    events = offline.play("basketball", [motions["06_14"], motions["06_15"]], unaided)
    shots = [event.details for event in events if event.kind == "shot"]
    assert len(shots) == 2
    for shot in shots:
        way, velocity = (RING - shot["position"])[:2], np.array(shot["velocity"][:2])
        assert way @ velocity / np.linalg.norm(way) / np.linalg.norm(velocity) > 0.999

    paths = {name: motion.poses.position("hips")[::10, :2] for name, motion in motions.items()}
    for a, b in itertools.combinations(paths, 2):
        if b == f"{a} (inferred)":
            assert np.linalg.norm(paths[a] - paths[b], axis=1) == pytest.approx(1.5, abs=0.01)
        else:
            assert np.linalg.norm(paths[a][:, None] - paths[b], axis=-1).min() > 0.7, (a, b)


def test_clips_of_one_name_are_told_apart_and_a_walk_needs_no_court(data, tmp_path):
    clips = [
        shutil.copy(data / "cmu/bvh/07_01.bvh", tmp_path / name) for name in ("a.bvh", "A.bvh")
    ]
    show = demo_show(3000, clips)
    names = [source.settings.performer for source in show.sources]
    assert names == ["a", "a (inferred)", "A 2", "A 2 (inferred)"]
    assert show.worlds["mocap"].games == ()


def test_downloaded_clips_join_the_scripted_performers(data):
    assert downloaded_favourites() == []
    clip_cache.prepare()
    for stem in (*FAVOURITES, "06_02"):
        packed = (data / f"cmu/bvh/{stem}.bvh.xz").read_bytes()
        (clip_cache.folder() / f"{stem}.bvh").write_bytes(lzma.decompress(packed))
    show = demo_show(3000, extras=downloaded_favourites())
    assert [source.type for source in show.sources] == ["scripted"] * 3 + ["bvh"] * 2
    assert show.worlds["mocap"].games[0].settings.players == ("Shooter", "06_15")


def test_bad_arguments_are_named(tmp_path):
    with pytest.raises(MocapError, match="port: must be at most 65535"):
        demo_show(70000)
    with pytest.raises(MocapError, match=r"nothing\.bvh"):
        demo_show(3000, [tmp_path / "nothing.bvh"])


def test_the_demo_opens_its_page_and_scores_with_no_download(processes, tmp_path):
    pytest.importorskip("rclpy", reason="needs ROS")
    browser, opened = tmp_path / "browser", tmp_path / "opened"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    browser.chmod(0o755)
    url = f"http://127.0.0.1:{(port := free_port())}"
    demo = processes.mocap("demo", "--port", port, env={**os.environ, "BROWSER": str(browser)})
    demo.wait_for_output(url, timeout=60)
    watcher = Watcher(processes, url)
    demo.wait_for_output("basket  Shooter", timeout=60)
    wait_for(lambda: re.search("^hit +Cha", demo.output, re.MULTILINE), "a punch to land", 60)
    cast = {"Shooter", "Champion", "Challenger", "Walker"}
    wait_for(lambda: watcher.performers() == cast, "the cast")
    assert opened.read_text().strip() == url


def test_a_clip_reports_its_one_shot_each_loop_with_a_ball_in_flight(data, processes):
    pytest.importorskip("rclpy", reason="needs ROS")
    clip = data / "cmu/bvh/06_14.bvh.xz"
    (motion,) = read_motions(clip)
    url = f"http://127.0.0.1:{(port := free_port())}"
    demo = processes.mocap("demo", "--clips", clip, "--port", port, "--no-browser")
    demo.wait_for_output(url, timeout=60)
    watcher = Watcher(processes, url)
    wait_for(lambda: len(watcher.events("shot")) >= 2, "two loops", timeout=60)
    # The first shot may have flown before the gateway was up, so see the second one land.
    second = watcher.events("shot")[1]["attempt"]
    wait_for(
        lambda: second in [e["attempt"] for e in watcher.events("basket") + watcher.events("miss")],
        "the second shot to land",
    )
    shots = watcher.events("shot")
    assert {shot["performer"] for shot in shots} == {"06_14"}
    assert np.diff([shot["time"] for shot in shots]) == pytest.approx(motion.duration, abs=0.05)
    assert watcher.performers() == {"06_14", "06_14 (inferred)"}
    assert re.search(r"^shot +06_14: from 4\.3 m", demo.output, re.MULTILINE)
    balls = np.array([thing["position"] for thing in watcher.objects()])
    in_the_air = balls[balls[:, 2] > RING[2]]
    assert np.ptp(in_the_air[:, 0]) > 1.5
    assert np.linalg.norm(balls - RING, axis=1).min() < 0.5
