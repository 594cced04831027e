"""The Kinect's decoder, against real recordings and a known body."""

import json
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from harness.exporters import stroll
from harness.needs import missing
from mocap_core import quat, rig
from mocap_core.fingers import HandState
from mocap_core.motion import Motion
from mocap_core.motion_files import read_motions
from mocap_core.poses import Poses
from mocap_drivers.kinect import sdk, simulator
from mocap_drivers.kinect.decoder import Decoder
from mocap_drivers.kinect.extras import NATIVE_RIG
from mocap_drivers.kinect.floor import Floor
from mocap_drivers.kinect.person import MEASURING_FRAMES
from mocap_drivers.kinect.recordings import read_tape, to_motions
from mocap_drivers.kinect.sdk import Joint
from mocap_drivers.stances import STANCES

FRAME_NS = 10**9 // 30
FLOOR = Floor.tilted(math.radians(-12), 1.4)
SHARED = {
    f"{side}_{ours}": f"{theirs}{side.title()}"
    for side in rig.SIDES
    for ours, theirs in {
        "upper_arm": "Shoulder",
        "lower_arm": "Elbow",
        "hand": "Wrist",
        "upper_leg": "Hip",
        "lower_leg": "Knee",
        "foot": "Ankle",
        "toes": "Foot",
    }.items()
}
KNEES_DOWN = [15, 16, 17, 19, 20, 21]


def play(frames, survey=False, **options):
    decoder = Decoder("k", native=True, **options)
    if survey:
        decoder.survey(frames)
    return [decoder.decode(frame, frame.time_ns) for frame in frames]


def bodies(captures):
    return Poses.stack([each.bodies[0].poses[0] for each in captures if each.bodies])


def natives(captures):
    return Poses.stack([each.native[0][1].poses[0] for each in captures if each.native])


def standing(count=1, frames=30, stance="n", offsets=rig.REST_OFFSETS, **options):
    """People who face the sensor, a metre apart."""
    turned = quat.multiply(np.array([0, 0, 1.0, 0]), STANCES[stance])
    poses = (Poses.from_rotations(np.array([0, n, 0.95]), turned, offsets) for n in range(count))
    motions = [Motion("", np.array([0, (frames - 1) / 30]), Poses.stack([p, p])) for p in poses]
    return list(simulator.simulate(motions, FLOOR, **options))


def changed(frame, **fields):
    return frame._replace(bodies=[body._replace(**fields) for body in frame.bodies])


@pytest.fixture(scope="module")
def sample(data):
    file = data.parent / "formats/samples/kinect-v2-body.jsonl"
    return file if file.exists() else missing(str(file))


@pytest.mark.parametrize(
    ("name", "survey"),
    [(f"Ges0{n}", n % 2) for n in range(1, 7)] + [("joints", False), ("joints", True)],
)
def test_real_recordings_give_a_steady_skeleton_near_the_sensors(data, name, survey):
    (file,) = data.glob(f"kinect/{name}*.csv")
    frames = read_tape(file).frames
    captures = play(frames, survey)
    ours, theirs = bodies(captures), natives(captures)
    assert len(ours) == len(frames) - (0 if survey else MEASURING_FRAMES - 1)
    assert ours.is_valid()
    assert theirs.is_valid()
    bones = np.linalg.norm(ours.positions - ours.positions[:, rig.PARENTS], axis=-1)[:, 1:]
    assert (np.ptp(bones, axis=0) / bones.mean(axis=0)).max() < 1e-6

    joints = [rig.index(joint) for joint in SHARED]
    points = theirs.positions[:, [NATIVE_RIG.joints.index(each) for each in SHARED.values()]]
    errors = np.linalg.norm(ours.positions[:, joints] - points, axis=-1)
    errors = errors[ours.confidences[:, joints] == rig.MEASURED]
    print(f"mean {errors.mean():.3f} m, 95th percentile {np.percentile(errors, 95):.3f} m")
    assert errors.mean() < 0.03

    steps = np.diff([frame.time_ns for frame in frames[-len(ours) :]])[:, None] / FRAME_NS
    turns = np.degrees(quat.angle_between(ours.rotations[1:], ours.rotations[:-1]))
    print(f"largest turn {(turns / steps).max():.0f} degrees")
    assert (turns / steps).max() < 46
    assert abs(np.median(ours.position("left_toes")[:, 2])) < 0.07
    assert np.median(quat.rotate(ours.rotation("hips"), np.eye(3)[0])[:, 0]) < -0.7
    lost = (ours.confidences[:, KNEES_DOWN] == rig.LOST).mean()
    assert lost > 0.9 if name == "joints" else lost == 0


def test_the_real_sample_keeps_its_values_and_its_sides(sample):
    frames = [f._replace(floor=np.array([0, 1.0, 0, 0])) for f in read_tape(sample).frames]
    captures = play(frames, survey=True)
    native = natives(captures)
    at = {joint: native.positions[:, row] for row, joint in enumerate(NATIVE_RIG.joints)}
    assert_allclose(at["SpineBase"][0], [2.19181, -0.052517, -0.43746])
    assert_allclose([at["ShoulderLeft"][0, 1], at["ShoulderRight"][0, 1]], [-0.211988, 0.084415])
    assert_allclose(
        bodies(captures).position("left_upper_arm")[0], at["ShoulderLeft"][0], atol=0.03
    )
    assert captures[0].bodies[0].ids == ("72057594037928243",)
    assert native.is_valid()
    for row, parent in list(enumerate(NATIVE_RIG.parents))[1:]:
        assert parent < row
        if row in NATIVE_RIG.parents:  # The sensor's +y, our +z, lies along the bone that ends here
            bone = native.positions[:, row] - native.positions[:, parent]
            axis = Rotation.from_quat(native.rotations[:, row]).apply([0, 0, 1])
            assert_allclose(axis, bone / np.linalg.norm(bone, axis=-1)[:, None], atol=0.002)
        else:
            assert_allclose(native.rotations[:, row], native.rotations[:, parent])
    states = [each.hands[0].states[0].tolist() for each in captures[:4]]
    assert states == [[0, 0], [HandState.OPEN] * 2, [0, 0], [HandState.CLOSED, HandState.OPEN]]
    assert not captures[0].leans


def test_derived_trunk_rotations_agree_with_the_sensors_own(sample):
    captures = play(read_tape(sample).frames, survey=True)
    ours, theirs = bodies(captures).rotation("hips"), natives(captures).rotations[:, 0]
    assert np.degrees(quat.angle_between(ours, theirs)).max() < 8


def test_a_recording_without_a_plane_is_stood_upright(sample):
    """The person in it leans 16 degrees in the sensor's axes."""
    frames = read_tape(sample).frames
    for tilt, low, high in ((None, 0, 3), (0, 13, 19)):
        poses = bodies(play(frames, survey=True, tilt=tilt))
        x, _, z = (poses.position("neck") - poses.positions[:, [16, 20]].mean(axis=1)).T
        assert low <= abs(np.degrees(np.median(np.arctan2(x, z)))) < high


def test_a_real_plane_gives_each_point_its_height(sample):
    plane = np.array([-0.011, 0.999, 0.033, 0.740])
    frames = [frame._replace(floor=plane) for frame in read_tape(sample).frames]
    points = np.array(json.loads(sample.read_text().splitlines()[0])["joints"])[:, :3]
    order = [Joint[name] for name in NATIVE_RIG.joints]
    level = natives(play(frames, survey=True)).positions[0]
    assert_allclose(level[:, 2], (points @ plane[:3] + plane[3])[order], atol=1e-3)


def round_trip(motion):
    """Metres and degrees of error, (frames, joints)."""
    (decoded,) = to_motions(list(simulator.simulate([motion], FLOOR)), "k")
    truth, poses = motion.at(decoded.times), decoded.poses
    shifts = poses.positions + simulator.sensor_place([motion]) - truth.positions
    turns = quat.angle_between(poses.rotations, truth.rotations)
    return np.linalg.norm(shifts, axis=-1), np.degrees(turns)


def test_a_clip_through_the_simulator_gives_the_same_body(data):
    errors, turns = round_trip(*read_motions(data / "cmu/bvh/06_14.bvh.xz"))
    limbs = errors[:, [rig.index(joint) for joint in SHARED]]
    for part, values in (("limbs, m", limbs), ("all, m", errors), ("degrees", turns)):
        print(f"{part}: mean {values.mean():.3f}, worst {values.max():.3f}")
    assert limbs.mean() < 0.01
    assert limbs.max() < 0.025
    assert errors.mean() < 0.025
    assert turns.mean() < 14


def test_rolls_are_found_where_elbows_and_knees_are_true_hinges():
    _, turns = round_trip(stroll())
    assert turns.mean() < 4


@pytest.mark.parametrize("stance", STANCES)
def test_a_stance_has_the_rigs_own_rotations(stance):
    pose = bodies(play(standing(stance=stance)))[-1]
    facing_x = quat.multiply(np.array([0, 0, -1.0, 0]), pose.rotations)
    assert np.degrees(quat.angle_between(facing_x, STANCES[stance])).max() < 4
    assert_allclose(pose.position("left_toes"), [2 - 0.14, -0.09, 0.02], atol=0.005)


def test_the_floor_is_held_while_the_sensor_has_lost_it():
    frames = standing()
    frames[20:] = [frame._replace(floor=np.zeros(4)) for frame in frames[20:]]
    poses = bodies(play(frames))
    assert_allclose(poses.positions[-1], poses.positions[0], atol=1e-6)


def test_six_people_are_followed_by_id_whatever_their_slots():
    frames = standing(6, frames=60)
    for n, frame in enumerate(frames[1:], start=1):
        present = [b for row, b in enumerate(frame.bodies) if n < 20 or row != 1]
        present += [frame.bodies[1]._replace(id="7")] if n >= 40 else []
        frames[n] = frame._replace(bodies=present[n % 5 :] + present[: n % 5])
    shown = [each.bodies[0] for each in play(frames) if each.bodies]
    assert shown[0].names == shown[-1].names == ("k", *(f"k {n}" for n in range(2, 7)))
    assert shown[0].ids[1] == str(simulator.FIRST_ID + 1)
    assert shown[-1].ids[1] == "7"
    assert shown[20].names == ("k", "k 3", "k 4", "k 5", "k 6")
    assert_allclose(shown[-1].poses.positions, shown[0].poses.positions, atol=1e-6)


def test_legs_are_lost_behind_a_desk_but_not_for_a_flicker():
    seen, hidden = standing(frames=120), standing(frames=120, desk=True)
    is_hidden = [20 <= n < 26 or 40 <= n < 70 or 74 <= n < 90 for n in range(120)]
    poses = bodies(play([hidden[n] if is_hidden[n] else seen[n] for n in range(120)], survey=True))
    feet = poses.confidence("left_foot")
    assert (feet[20:26] == rig.INFERRED).all()
    (lost,) = np.nonzero(feet == rig.LOST)
    assert lost.tolist() == list(range(lost[0], lost[-1] + 1))
    assert 50 <= lost[0] <= 55
    assert 100 <= lost[-1] <= 110
    assert_allclose(poses.positions[60:100] - poses.positions[0], 0, atol=0.02)
    assert (poses.confidence("left_hand") == rig.MEASURED).all()


def test_someone_at_a_desk_stands_on_the_floor_and_has_legs_measured_once_seen():
    offsets = rig.REST_OFFSETS.copy()
    offsets[KNEES_DOWN] *= 1.1
    frames = standing(frames=20, offsets=offsets, desk=True)
    frames += standing(frames=70, offsets=offsets)[20:]
    poses = bodies(play([frame._replace(floor=None) for frame in frames], tilt=-12))
    assert_allclose(poses.position("left_toes")[0, 2], 0.02, atol=0.005)
    thighs = np.linalg.norm(poses.offsets()[:, rig.index("left_lower_leg")], axis=-1)
    assert_allclose(thighs[poses.confidence("left_foot") == rig.LOST], 0.42, atol=1e-6)
    assert_allclose(thighs[poses.confidence("left_foot") > rig.LOST], 0.462, atol=1e-6)


def test_a_swap_of_left_and_right_is_turned_through_not_flipped():
    frames = standing()
    swap = [
        Joint[j.name.replace("Left", "#").replace("Right", "Left").replace("#", "Right")]
        for j in Joint
    ]
    frames[20] = changed(frames[20], positions=frames[20].bodies[0].positions[swap] + [0, 0, 1e-3])
    turns = bodies(play(frames)).rotations
    assert np.degrees(quat.angle_between(turns[1:], turns[:-1])).max() < 46


def test_hands_and_lean():
    frames = standing()
    hands = {"hands": (sdk.HAND_LASSO, sdk.HAND_CLOSED), "hands_sure": (True, False)}
    frames[-1] = changed(frames[-1], lean=(0.25, 0.5), lean_state=sdk.INFERRED, **hands)
    capture = play(frames)[-1]
    (hands,), (leans,) = capture.hands, capture.leans
    assert hands.states.tolist() == [[HandState.LASSO, HandState.CLOSED]]
    assert hands.confidences.tolist() == [[0.5, 0.25]]
    left, right = (
        Rotation.from_quat(hands.rotations[0, 0]),
        Rotation.from_quat(hands.rotations[0, 1]),
    )
    index, ring = 3, 9
    assert_allclose(left[index].apply([0, 1, 0]), [0, 1, 0])
    assert left[ring].apply([0, 1, 0])[2] < -0.9
    assert right[index].apply([0, -1, 0])[2] < -0.9
    assert (leans.leans.tolist(), leans.confidences.tolist()) == ([[0.5, -0.25]], [0.5])


def test_repeats_gaps_and_restarts_of_the_sensors_clock():
    (frame,), decoder = standing(frames=2)[:1], Decoder("k")
    decoder.survey([frame])
    numbers, captures = [100, 101, 102, 102, 101, 103, 106, 0, 1], []
    for arrival, number in zip([0, 1, 2, 2, 2, 3, 6, 7, 8], numbers, strict=True):
        late_ns = number % 2 * 9_000_000
        timed = frame._replace(time_ns=number * FRAME_NS)
        captures.append(decoder.decode(timed, 10**12 + arrival * FRAME_NS + late_ns))
    origins = [each.bodies[0].origin for each in captures if each.bodies]
    assert [(o.stamp_ns - 10**12) / FRAME_NS for o in origins] == [0, 1, 2, 3, 6, 7, 8]
    assert [o.epoch == origins[0].epoch for o in origins] == [True] * 5 + [False] * 2
    assert sum(each.lost for each in captures) == 2


@pytest.mark.filterwarnings("error")
def test_no_frame_raises_or_gives_an_invalid_pose(sample):
    random, real = np.random.default_rng(4), read_tape(sample).frames
    odd = [np.nan, np.inf, -np.inf, 0, 1e300, -1, 1e-300, 99]

    def spoil(values):
        values = np.array(values, float)
        if random.random() < 0.1:
            return np.full_like(values, random.choice(odd))
        share = random.choice([0, 0.05, 0.5])
        return np.where(
            random.random(values.shape) < share, random.choice(odd, values.shape), values
        )

    decoder, count = Decoder("k", native=True), 0
    for n in range(400):
        body = real[n % 12].bodies[0]
        people = [
            sdk.Body(
                str(random.integers(3) if random.random() < 0.9 else n),
                spoil(body.positions),
                random.integers(-1, 6, sdk.COUNT),
                spoil(body.orientations),
                tuple(random.integers(-2, 9, 2)),
                lean=tuple(spoil([0.1, 0.2])),
                lean_state=random.integers(-1, 5),
            )
            for _ in range(random.integers(9))
        ]
        time_ns = random.choice([None, 0, 2**62, *[n * FRAME_NS] * 9])
        floor = spoil([0, 1, 0, 1]) if n > 200 else None
        capture = decoder.decode(sdk.Frame(time_ns, people, floor), n * FRAME_NS)
        if n % 50 == 0:
            decoder.measure_again()
        for frame in capture.bodies + [frame for _, frame in capture.native]:
            assert frame.poses.is_valid()
            count += 1
        assert all(np.isfinite(each.leans).all() for each in capture.leans)
    assert count > 300
