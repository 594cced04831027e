"""Roles and understudies, on a stage whose clock the test turns."""

import dataclasses
import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.transform import Rotation

from mocap_core import quat, rig
from mocap_core.errors import MocapError
from mocap_core.frames import AUDIENCE, BodyFrame, FaceFrame, HandFrame, Origin
from mocap_core.motion_files import read_motions
from mocap_core.placement import Placement
from mocap_core.poses import Poses
from mocap_stage.casting.part import Now
from mocap_stage.casting.understudy import Understudy, idle
from mocap_stage.settings import Role
from mocap_stage.stage import Stage

STEP_S = 1 / 60
HAMLET = Role(name="Hamlet", source="suit", id="a")


@dataclasses.dataclass
class Actor:
    """Stands in a T-pose, unless given a motion."""

    source: str = "suit"
    id: str = "a"
    name: str = "Ada"
    spot: tuple = (1, 2, 0)
    yaw: float = 0
    size: float = 1
    latency_s: float = 0.02
    epoch: int = 1
    motion: object = None

    def frame(self, tick):
        pose = self.motion.at(tick * STEP_S) if self.motion else Poses.t_pose()
        pose = Poses(pose.positions * self.size, pose.rotations, pose.confidences)
        origin = Origin(self.source, self.epoch, tick, stamp(tick * STEP_S - self.latency_s))
        poses = Placement(self.spot, self.yaw).apply(pose)[None]
        return BodyFrame(origin, (self.id,), (self.name,), poses)


def stamp(seconds):
    return round((1000 + seconds) * 1e9)


class Theatre:
    def __init__(self, *roles, understudy=None):
        self.tick, self.frames, self.ticks = 0, [], []
        self.motion = understudy or idle()
        self.stage = Stage({role.name: role for role in roles}, lambda _: self.motion, self.now)

    @property
    def now(self):
        return Now(self.tick * STEP_S, stamp(self.tick * STEP_S))

    def run(self, seconds, *actors):
        """The frames that went out meanwhile."""
        start = len(self.frames)
        for _ in range(round(seconds / STEP_S)):
            self.tick += 1
            for actor in actors:
                self.frames += self.stage.admit(actor.frame(self.tick), False, self.now)
            self.frames += self.stage.stand_in(self.now)
            self.ticks += [self.tick] * (len(self.frames) - len(self.ticks))
        return self.frames[start:]

    def set(self, replaces="", **changes):
        return self.stage.set_role(dataclasses.replace(HAMLET, **changes), replaces, self.now)

    def events(self):
        return [(change.kind, change.performer) for change in self.stage.take_changes()]

    def states(self):
        return {status.name: status.state for status in self.stage.company(self.now)}

    def assert_one_unbroken_body(self, fastest_m_s):
        ticks, frames = zip(
            *((t, f) for t, f in zip(self.ticks, self.frames, strict=True) if "Hamlet" in f.names),
            strict=True,
        )
        assert len({(f.origin.source, f.ids, f.origin.epoch) for f in frames}) == 1
        assert [f.origin.sequence for f in frames] == list(range(len(frames)))
        assert np.diff([f.origin.stamp_ns for f in frames]).min() > 0
        assert np.diff(ticks).max() * STEP_S < 0.15
        assert np.linalg.norm(np.diff(joints(frames), axis=0), axis=-1).max() / STEP_S < fastest_m_s


def joints(frames):
    return np.array([frame.poses.positions[0] for frame in frames])


def hips(frame):
    return frame.poses.position("hips")[0]


def test_without_a_role_a_frame_is_not_even_copied():
    theatre, frame = Theatre(HAMLET), Actor("other").frame(0)
    (shown,) = theatre.stage.admit(frame, False, theatre.now)
    assert shown.poses is frame.poses
    assert shown.origin == frame.origin


def test_a_role_names_turns_and_moves_its_performer_and_keeps_the_capture_time():
    theatre = Theatre(dataclasses.replace(HAMLET, position=(10, 0, 0.5), yaw=90))
    shown, sent = theatre.run(0.1, Actor())[-1], Actor().frame(theatre.tick)
    turned = Rotation.from_euler("z", 90, degrees=True).apply(sent.poses.positions[0])
    assert_allclose(shown.poses.positions[0], np.add(turned, (10, 0, 0.5)), atol=1e-9)
    assert (shown.names, shown.origin.stamp_ns) == (("Hamlet",), sent.origin.stamp_ns)
    assert theatre.events() == [("join", "Hamlet")]


def test_casting_renaming_hiding_and_uncasting_are_announced():
    theatre = Theatre()
    theatre.run(0.1, Actor())
    theatre.set()
    before = theatre.run(0.1, Actor())[-1]
    theatre.set("HAMLET", name="Ghost")
    after = theatre.run(0.1, Actor())[-1]
    assert (after.names, after.ids, after.origin[:2]) == (("Ghost",), before.ids, before.origin[:2])
    theatre.set(name="Ghost", hidden=True, understudy="idle")
    assert not theatre.run(0.1, Actor()) + theatre.run(1) + theatre.run(0.1, Actor())
    assert theatre.states() == {"Ghost": "hidden"}
    theatre.stage.remove_role("ghost")
    assert theatre.run(0.1, Actor())[-1].names == ("Ada",)
    assert theatre.events() == [
        *[("join", "Ada"), ("leave", "Ada"), ("join", "Hamlet")],
        *[("rename", "Ghost"), ("leave", "Ghost"), ("join", "Ada")],
    ]


def test_a_role_has_first_call_on_its_name():
    theatre, namesake = Theatre(), Actor("other", name="hamlet")
    theatre.run(0.1, namesake)
    theatre.set()
    assert {frame.names for frame in theatre.run(0.1, namesake, Actor())} == {
        ("Hamlet",),
        ("hamlet 2",),
    }


@pytest.mark.parametrize("latency_s", [0.0, 0.7])
def test_a_change_of_performer_is_one_body_gliding_over(latency_s):
    theatre = Theatre(HAMLET)
    bo = Actor("camera", "7", "Bo", (-1, 1, 0), yaw=179, size=0.8, latency_s=latency_s, epoch=9)
    theatre.run(0.5, Actor(), bo)
    theatre.set(source="camera", id="7")
    last = theatre.run(2, bo)[-1]
    theatre.assert_one_unbroken_body(fastest_m_s=4)
    assert_allclose(last.poses.positions, bo.frame(theatre.tick).poses.positions)
    assert last.origin.stamp_ns == bo.frame(theatre.tick).origin.stamp_ns


def test_a_performer_plays_one_role_at_a_time():
    theatre = Theatre(HAMLET)
    assert theatre.set(name="Ghost") == "added Ghost; nobody plays Hamlet now"
    assert {frame.names for frame in theatre.run(0.1, Actor())} == {("Ghost",)}
    with pytest.raises(MocapError, match="already a role 'Hamlet'"):
        theatre.set("Ghost", name="hamlet")
    with pytest.raises(MocapError, match="did you mean 'Ghost'"):
        theatre.stage.remove_role("Gost")


def test_a_role_finds_its_performer_by_name_whatever_their_key_becomes():
    theatre = Theatre(Role(name="Hamlet", performer="ada"))
    again = Actor("visitor")
    theatre.run(0.1, Actor())
    theatre.set(yaw=10)
    assert {frame.names for frame in theatre.run(0.1, Actor(), again)} == {("Hamlet",), ("Ada",)}
    assert theatre.run(1, again)[-1].names == ("Hamlet",)
    assert theatre.stage.cast.published()[0].source == "visitor"


def test_a_loop_of_the_performers_source_is_still_a_cut():
    theatre = Theatre(HAMLET)
    before = theatre.run(0.1, Actor())[-1]
    after = theatre.run(0.1, Actor(spot=(5, 5, 0), epoch=2))[0]
    assert after.origin.epoch != before.origin.epoch
    assert_allclose(hips(after), (5, 5, 0.95))


def test_a_frozen_role_keeps_its_pose_with_or_without_its_performer_and_can_be_moved():
    theatre = Theatre(HAMLET)
    held = theatre.run(0.1, Actor())[-1]
    theatre.set(frozen=True)
    frozen = theatre.run(0.5, Actor(spot=(2, 2, 0))) + theatre.run(1)
    assert_allclose(joints(frozen), joints([held] * 90), atol=1e-9)
    assert theatre.states() == {"Hamlet": "frozen"}
    theatre.set(frozen=True, position=(0, 1, 0))
    assert_allclose(hips(theatre.run(1)[-1]), (1, 3, 0.95))
    theatre.set()
    assert_allclose(hips(theatre.run(1.5, Actor(spot=(2, 2, 0)))[-1]), (2, 2, 0.95))
    theatre.assert_one_unbroken_body(fastest_m_s=2.5)


def test_a_body_that_few_may_see_waits_for_the_cast_to_arrive():
    theatre = Theatre(HAMLET)
    theatre.run(0.1, Actor())
    theatre.set(seen_by="operators")
    assert not theatre.run(0.18, Actor())
    assert theatre.run(0.1, Actor())


def test_without_an_understudy_a_lost_role_leaves():
    theatre = Theatre(HAMLET)
    theatre.run(0.1, Actor())
    assert not theatre.run(0.5)
    assert theatre.events() == [("join", "Hamlet"), ("leave", "Hamlet")]
    assert theatre.states() == {"Hamlet": "lost"}


def test_the_idle_understudy_stands_where_they_stood_on_their_bones_until_they_return():
    theatre, child = (
        Theatre(dataclasses.replace(HAMLET, understudy="idle")),
        Actor(size=0.7, yaw=90),
    )
    stood = theatre.run(0.5, child)[-1].poses[0]
    theatre.run(1.2)
    idling = theatre.run(3)
    assert theatre.states() == {"Hamlet": "understudy"}
    pose, travel = idling[-1].poses[0], np.ptp(joints(idling), axis=0).max(axis=-1)
    assert_allclose(pose.offsets(), stood.offsets(), atol=1e-9)
    assert_allclose(pose.position("left_foot"), stood.position("left_foot"), atol=0.03)
    assert np.degrees(quat.yaw(pose.rotation("hips"))) == pytest.approx(90)
    assert pose.position("left_hand")[2] < pose.position("spine")[2]
    assert travel[rig.index("left_toes")] < 0.002 < travel[rig.index("left_hand")]
    back = dataclasses.replace(child, spot=(2, 2, 0), epoch=2, latency_s=0.2)
    assert_allclose(hips(theatre.run(1, back)[-1])[:2], (2, 2))
    theatre.assert_one_unbroken_body(fastest_m_s=3)
    assert [kind for kind, _ in theatre.events()] == ["join", "understudy", "return"]


def test_the_understudy_of_three_tracked_points_stands_under_their_head():
    stood = Actor().frame(0).poses[0].only(rig.THREE_POINTS)
    _, pose = Understudy(idle(), stood, 0).at(0)
    assert_allclose(pose.position("head"), stood.position("head"), atol=0.01)


def test_a_short_dropout_is_bridged_and_calls_nobody():
    theatre = Theatre(dataclasses.replace(HAMLET, understudy="idle"))
    theatre.run(0.2, Actor())
    theatre.run(0.3)
    theatre.run(0.5, Actor(spot=(1.3, 2, 0)))
    theatre.assert_one_unbroken_body(fastest_m_s=2.5)
    assert theatre.events() == [("join", "Hamlet")]


def test_a_role_that_nobody_plays_is_its_understudys_once_the_show_has_settled():
    theatre = Theatre(Role(name="Hamlet", understudy="idle", position=(3, 0, 0)))
    assert not theatre.run(1.9)
    assert_allclose(hips(theatre.run(0.2)[0])[:2], (3, 0), atol=1e-9)


def test_a_real_recording_takes_over_loops_and_hands_back_without_a_snap(data):
    first, second = (read_motions(path)[0] for path in sorted(data.rglob("06_0[24].bvh*"))[:2])
    theatre = Theatre(dataclasses.replace(HAMLET, understudy="walk"), understudy=second)
    actor = Actor(motion=first)
    theatre.run(1, actor)
    assert np.ptp(joints(theatre.run(second.duration + 1.5)[30:]), axis=0).max() > 1
    theatre.run(1, actor)
    own = np.diff(second.at(np.arange(0, second.duration, STEP_S)).positions, axis=0)
    theatre.assert_one_unbroken_body(np.linalg.norm(own, axis=-1).max() / STEP_S + 4)


def test_a_game_can_recentre_a_role():
    theatre = Theatre(HAMLET)
    request = '{"source": "role/Hamlet", "id": "Hamlet", "position": [7, 7], "yaw": 0}'
    theatre.stage.recentring.ask(theatre.now.ros_ns, request)
    assert_allclose(hips(theatre.run(0.5, Actor())[-1]), (7, 7, 0.95))


def test_hands_and_faces_follow_their_body():
    theatre = Theatre(HAMLET)

    def smiles(*weights):
        frame = FaceFrame(Origin("suit", 1, 0, 0), ("b", "a"), ("smile",), np.c_[list(weights)])
        faces = theatre.stage.follow(frame, theatre.now)
        return {(face.origin.source, *face.ids): face.weights.item() for face in faces}

    body = theatre.run(0.1, Actor())[-1]
    assert smiles(0.25, 0.5) == {("suit", "b"): 0.25, (body.origin.source, *body.ids): 0.5}
    fist = HandFrame(
        Origin("suit", 1, 0, 0),
        ("a",),
        quat.identity(1, 2, 15),
        np.ones((1, 2)),
        np.full((1, 2), 2),
    )
    (hands,) = theatre.stage.follow(fist, theatre.now)
    assert (hands.origin.source, hands.ids) == (body.origin.source, body.ids)
    assert_array_equal(hands.states, fist.states)
    theatre.set(frozen=True)
    assert list(smiles(1, 1).values()) == [1, 0.5]
    theatre.set(hidden=True)
    assert smiles(1, 1) == {("suit", "b"): 1}


def test_the_company_tells_rate_loss_and_latency():
    theatre, actor = Theatre(), Actor(latency_s=0.05)
    for heard in itertools.islice(itertools.cycle([[actor]] * 3 + [[]]), 120):
        theatre.run(STEP_S, *heard)
        (status,) = theatre.stage.company(theatre.now)
    stream = status.stream
    assert (stream.rate, stream.loss, stream.latency) == pytest.approx((45, 0.25, 0.05))
    theatre.run(1.1)
    assert (theatre.states(), stream.rate) == ({"Ada": "lost"}, 0)
    theatre.tick += 3600
    assert not theatre.states()


def test_the_audience_gets_no_role_keeps_no_performers_name_and_is_not_company():
    theatre = Theatre(Role(name="Hamlet", performer="Ada"))
    guests = [Actor(AUDIENCE, name, name) for name in ("Ada", "Bo")]
    ghost = Actor(f"replay/{AUDIENCE}", "Bo", "Bo")

    def names(*actors):
        return [frame.names[0] for frame in theatre.run(0.5, *actors)[-len(actors) :]]

    assert names(ghost) == ["Bo"]
    assert names(*guests, ghost) == ["Ada", "Bo", "Bo 2"]
    assert names(*guests, ghost, Actor(name="bo")) == ["Ada", "Bo 3", "Bo 2", "bo"]
    renamed = [
        (c.details["was"], c.performer) for c in theatre.stage.take_changes() if c.kind == "rename"
    ]
    assert renamed == [("Bo", "Bo 2"), ("Bo", "Bo 3")]
    assert [each.name for each in theatre.stage.company(theatre.now)] == ["Hamlet", "bo"]
    theatre.run(1)
    assert names(*guests) == ["Ada", "Bo"]
    theatre.set(source=AUDIENCE, id="", performer="Bo")
    assert names(*guests) == ["Ada", "Hamlet"]
