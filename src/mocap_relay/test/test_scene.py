from harness.gateway import body_frame, dancers
from mocap_relay.gateway.scene import Scene


def test_a_body_that_has_left_goes_at_once_and_can_come_back():
    scene, frame = Scene(60), body_frame(100, dancers(0.0, 2), ["Ada", "Bo"])
    scene.put_bodies(frame, 100)
    scene.remove_body("troupe", "0")
    scene.remove_body("troupe", "nobody")
    assert [entry["name"] for entry in scene.roster.values()] == ["Bo"]
    scene.put_bodies(frame, 100)
    assert {entry["name"] for entry in scene.roster.values()} == {"Ada", "Bo"}
