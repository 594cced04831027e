"""The nodes as processes, through real DDS."""

import itertools
from pathlib import Path

import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

pytest.importorskip("rclpy", reason="needs ROS")

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, PoseStamped
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import JointState
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from harness.processes import wait_for
from harness.robots import link_positions
from mocap_core import quat, rig
from mocap_core.frames import BodyFrame, ObjectFrame, Stamper
from mocap_core.poses import Poses
from mocap_core.ros import qos, state, topics
from mocap_core.ros.messages import from_time
from mocap_msgs.msg import Arena, Company, PerformerStatus, Prop, Props
from mocap_viz.links import body_id, frame_names
from mocap_viz.ros.shapes import body_markers

STEP_NS = 20_000_000


def contortion(size=1.0):
    rotations = Rotation.random(2 * rig.COUNT, 1).as_quat().reshape(2, rig.COUNT, 4)
    return Poses.from_rotations(
        np.array([[1, 2, 1], [-3, 0, 1]]), rotations, size * rig.REST_OFFSETS
    )


class Bodies:
    """Ada and Bo on `skeletons`, 50 times a second."""

    def __init__(self, probe):
        self.poses, self.stamper, self.stamps = contortion(), Stamper("suit"), itertools.count(1)
        self.publish, self.probe = state.skeleton_publisher(probe, topics.SKELETONS), probe
        probe.create_timer(0.02, self.send)

    def send(self):
        self.last = self.stamper.next(next(self.stamps) * STEP_NS)
        self.publish(BodyFrame(self.last, ("a", "b"), ("Ada", "Bo"), self.poses))

    def readers(self):
        return self.probe.count_subscribers(f"{self.probe.get_namespace()}/{topics.SKELETONS}")


@pytest.fixture
def bodies(probe):
    return Bodies(probe)


def listen(probe, kind, topic, profile=10):
    heard = []
    probe.create_subscription(kind, topic, heard.append, profile)
    return heard


def xyz(vector):
    return [vector.x, vector.y, vector.z]


def test_joint_pose_reads_only_while_it_is_read_and_is_silent_when_lost(
    processes, probe, world, bodies
):
    processes.node("mocap_viz", "joint_pose", world, performer="bo", joint="left_foot")
    wait_for(lambda: probe.count_publishers(f"/{world}/joint_pose"), "the node")
    assert bodies.readers() == 0
    heard = []
    subscription = probe.create_subscription(PoseStamped, "joint_pose", heard.append, 10)
    first = wait_for(lambda: heard, "a pose")[0]
    assert_allclose(xyz(first.pose.position), bodies.poses.position("left_foot")[1], atol=1e-6)
    assert from_time(first.header.stamp) % STEP_NS == 0

    lost = contortion()
    lost.confidence("left_foot")[1] = rig.LOST
    lost.position("left_foot")[1] = 99
    bodies.poses, until = lost, bodies.last.stamp_ns + 10 * STEP_NS
    wait_for(lambda: bodies.last.stamp_ns > until)
    bodies.poses = contortion()
    wait_for(lambda: from_time(heard[-1].header.stamp) > until, "the joint to be found")
    assert {each.pose.position.x for each in heard} == {first.pose.position.x}

    probe.destroy_subscription(subscription)
    wait_for(lambda: bodies.readers() == 0, "the node to stop reading")


def test_tf_frames_chain_to_the_joints_and_have_the_standard_type(processes, probe, world, bodies):
    processes.node("mocap_viz", "tf", world, performers=["Ada"], id_prefix="w_")
    heard = listen(probe, TFMessage, "/tf", 100)
    placed = {"world": (np.zeros(3), Rotation.identity())}
    for each in wait_for(lambda: heard, "transforms")[0].transforms:
        (at, turned), turn = placed[each.header.frame_id], each.transform.rotation
        placed[each.child_frame_id] = (
            at + turned.apply(xyz(each.transform.translation)),
            turned * Rotation.from_quat([*xyz(turn), turn.w]),
        )
    assert set(placed) == {"world", *frame_names("w_ada")}
    at, turned = placed["r_wrist_w_ada"]
    assert_allclose(at, bodies.poses.position("right_hand")[0], atol=1e-5)
    assert quat.angle_between(turned.as_quat(), bodies.poses.rotation("right_hand")[0]) < 1e-5
    (publisher,) = probe.get_publishers_info_by_topic("/tf")
    # As a full installation of Jazzy or Kilted announces it.
    assert bytes(publisher.topic_type_hash.value).hex() == (
        "e369d0f05a23ae52508854b66f6aa0437f3449d652e8cbf22d5abe85d020f087"
    )


def test_the_published_urdf_and_joint_states_give_the_skeleton(processes, probe, world, bodies):
    processes.node("mocap_viz", "joint_states", world)
    company = probe.create_publisher(Company, topics.COMPANY, qos.FACT_WRITER)
    company.publish(Company(performers=[PerformerStatus(name="Bo")]))
    wait_for(lambda: probe.count_publishers(f"/{world}/humans/bodies/bo/urdf"), "Bo's topics")
    assert bodies.readers() == 0
    states = listen(probe, JointState, "humans/bodies/bo/joint_states")
    descriptions = listen(probe, String, "humans/bodies/bo/urdf", qos.FACT_READER)
    for count, size in enumerate((1.0, 0.7), start=1):
        bodies.poses = contortion(size)
        wait_for(lambda n=count: states and len(descriptions) == n, "a URDF of these bones")
        last = states[-1]
        reached = link_positions(descriptions[-1].data, last.name, np.array([last.position]))
        found = [reached[frame][0] for frame in frame_names("bo")]
        assert_allclose(found[1:], bodies.poses.positions[1, 1:], atol=0.001)


@pytest.mark.parametrize(("name", "text"), [("Zoë Ng", "Zoe Ng"), ("葵", body_id("葵"))])
def test_a_name_is_one_that_rviz_can_draw(name, text):
    *_, label = body_markers(name, 0, Poses.t_pose(), Duration())
    assert label.text == text
    assert 0 < label.scale.x < label.scale.z, "rviz takes x as the width of a space"


def test_the_rviz_file_gets_bodies_names_the_ball_and_the_court(processes, probe, world, bodies):
    processes.node("mocap_viz", "markers", world)
    arenas = probe.create_publisher(Arena, topics.ARENA, qos.FACT_WRITER)
    arenas.publish(Arena(game="basketball", position=Point(x=5.0)))
    throw = state.object_publisher(probe, topics.OBJECTS)
    arrays = np.array([0.24]), np.array([[0, 0, 2]]), quat.identity(1), np.zeros((1, 3))
    ball = ObjectFrame(Stamper("game").next(0), ("ball",), ("basketball",), *arrays)
    drum = ObjectFrame(Stamper("table").next(0), ("drum",), ("prop",), *arrays)
    props = probe.create_publisher(Props, topics.PROPS, qos.FACT_WRITER)
    props.publish(Props(props=[Prop(name="drum", shape="cylinder", colour="#ff0033")]))
    probe.create_timer(0.02, lambda: [throw(ball), throw(drum)])

    config = yaml.safe_load((Path(__file__).parents[1] / "rviz" / "mocap.rviz").read_text())
    manager, heard = config["Visualization Manager"], []
    for topic in (display["Topic"] for display in manager["Displays"] if "Topic" in display):
        profile = QoSProfile(
            depth=topic["Depth"],
            reliability=ReliabilityPolicy[topic["Reliability Policy"].upper().replace(" ", "_")],
            durability=DurabilityPolicy[topic["Durability Policy"].upper().replace(" ", "_")],
        )
        probe.create_subscription(
            MarkerArray, topic["Value"].removeprefix("/mocap/"), heard.append, profile
        )

    def drawn():
        return {(each.ns, each.type): each for array in list(heard) for each in array.markers}

    wanted = {"bodies/ada", "bodies/bo", "names/ada", "names/bo", "objects/game/ball", "basketball"}
    wait_for(lambda: {ns for ns, _ in drawn()} == {*wanted, "objects/table/drum"}, "everything")
    colour = wait_for(lambda: drawn().get(("objects/table/drum", Marker.CYLINDER)), "a drum").color
    assert (colour.r, colour.g, colour.b) == pytest.approx((1, 0, 0.2))
    markers = drawn()
    assert markers["names/bo", Marker.TEXT_VIEW_FACING].text == "Bo"
    joints = markers["bodies/bo", Marker.SPHERE_LIST].points
    assert_allclose([xyz(point) for point in joints], bodies.poses.positions[1], atol=1e-6)
    assert markers["objects/game/ball", Marker.SPHERE].scale.x == pytest.approx(0.24)
    assert markers["basketball", Marker.LINE_STRIP].pose.position.x == 5
    for (ns, _), marker in markers.items():
        assert marker.header.frame_id == manager["Global Options"]["Fixed Frame"]
        assert (from_time(marker.lifetime) > 0) == (ns != "basketball")
    for array in list(heard):
        assert len({(each.ns, each.id) for each in array.markers}) == len(array.markers)
