"""Who has which prop, and how a free one moves, on a clock that the test turns."""

import contextlib
import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from mocap_core.errors import MocapError
from mocap_core.frames import ObjectFrame, Origin
from mocap_stage.props import saved
from mocap_stage.props.hold import Place
from mocap_stage.props.settings import Prop
from mocap_stage.props.table import ACTIONS, Request, Table

G = 9.81
UPRIGHT = Rotation.identity()
CRATE, LID, CUP = (
    Prop(name=name, position=(x, 0, 1)) for x, name in enumerate(["crate", "lid", "cup"])
)


class Room:
    def __init__(self, *props):
        self.now, self.table = 0.0, Table(props, 0.0)

    def ask(self, *words, **more):
        self.table.ask(Request(*words, **more), self.now)

    def move(self, person, name, position, turn=UPRIGHT, size=0.0):
        place = Place(np.array(position, float), turn.as_quat(), size)
        self.table.move(person, name, place, 1000 + self.now, self.now)

    def drive(self, name, position, velocity=(0, 0, 0)):
        arrays = [0.0], [position], [UPRIGHT.as_quat()], [velocity]
        frame = ObjectFrame(Origin("robot", 1, 0, 0), (name,), ("",), *map(np.array, arrays))
        self.table.drive(frame, self.now)

    def run(self, seconds, steps=30):
        for _ in range(steps):
            self.now += seconds / steps
            self.table.step(self.now)

    def at(self, name):
        return self.table.place_of(name).position

    def turn(self, name):
        return Rotation.from_quat(self.table.place_of(name).rotation)

    @property
    def holders(self):
        return [each.holder for each in self.table.standings()]

    @property
    def groups(self):
        return [each.group for each in self.table.standings()]


def test_the_first_to_grab_has_it_until_they_let_go_leave_or_fall_silent():
    room = Room(CRATE, LID, CUP)
    room.ask("Ann", "grab", "crate")
    with pytest.raises(MocapError, match="Ann has crate"):
        room.ask("Bo", "grab", "crate")
    room.ask("Bo", "release", "crate")
    room.move("Bo", "crate", (9, 9, 9))
    room.ask("Ann", "grab", "lid")
    with pytest.raises(MocapError, match="both hands full"):
        room.ask("Ann", "grab", "cup")
    room.run(1.9)
    room.move("Ann", "lid", (1, 1, 1))
    assert (room.holders, room.at("crate").tolist()) == (["Ann", "Ann", ""], [0, 0, 1])
    room.run(0.2)
    assert room.holders == ["", "Ann", ""]
    room.ask("Ann", "release")
    assert room.holders == ["", "", ""]
    told = [(each.kind, each.details["prop"]) for each in room.table.take_changes()]
    assert told == [("grab", "crate"), ("grab", "lid"), ("release", "crate"), ("release", "lid")]


def test_a_group_is_kept_for_those_whom_all_its_members_allow():
    sword = Prop(name="sword", held_by="performers", group="arms")
    room = Room(sword, Prop(name="sheath", group="arms"), Prop(name="moon", held_by="nobody"), CUP)
    room.ask("Ann", "grab", "cup")
    for request in (("grab", "sword"), ("grab", "sheath"), ("group", "cup", "sheath")):
        with pytest.raises(MocapError, match="Ann may not hold sword"):
            room.ask("Ann", *request)
    with pytest.raises(MocapError, match="may not hold moon"):
        room.ask("Hamlet", "grab", "moon", performer=True)
    room.ask("Hamlet", "grab", "sheath", performer=True)
    assert room.holders == ["Hamlet", "Hamlet", "", "Ann"]


def test_a_group_moves_turns_and_scales_as_one_until_it_is_split():
    room, turn = Room(CRATE, LID, CUP), Rotation.from_euler("zyx", [90, 20, 10], degrees=True)
    room.ask("Ann", "grab", "crate")
    room.ask("Ann", "group", "crate", "lid")
    assert (room.holders, room.groups) == (["Ann", "Ann", ""], ["crate", "crate", ""])
    room.move("Ann", "crate", (3, 4, 2), turn, size=0.6)
    room.run(0.2)
    assert_allclose(room.at("lid"), np.add((3, 4, 2), turn.apply([2, 0, 0])))
    assert room.turn("lid").approx_equal(turn)
    room.move("Ann", "crate", (300, 0, 1), size=100)
    room.run(0.2)
    assert_allclose([*room.at("crate"), room.table.place_of("lid").size], [50, 0, 1, 1.2])
    room.ask("Ann", "ungroup", "lid")
    assert (room.holders, room.groups) == (["", "Ann", ""], ["", "", ""])
    room.table.reset()
    assert (room.holders, room.at("lid").tolist()) == (["", "", ""], [1, 0, 1])


@pytest.mark.parametrize("steps", [1, 7, 100])
def test_a_drop_follows_the_closed_form_at_any_rate(steps):
    room = Room(Prop(name="ball", shape="sphere", position=(0, 0, 2.15), fall=True, bounce=0.5))
    landing = math.sqrt(2 * 2 / G)
    room.run(0, 1)
    room.run(0.5, steps)
    assert room.at("ball")[2] == pytest.approx(2.15 - G * 0.5**2 / 2)
    room.run(1.5 * landing - 0.5, steps)
    assert room.at("ball")[2] == pytest.approx(0.15 + 0.5**2 * 2)
    room.run(1.5 * landing, steps)  # The sum of all the bounces
    assert_allclose(room.at("ball"), [0, 0, 0.15], atol=1e-9)


@pytest.mark.parametrize(("prop", "speed"), [("ball", 3), ("", 0)])
def test_a_throw_keeps_the_hands_velocity_and_a_disconnection_does_not(prop, speed):
    room = Room(Prop(name="ball", fall=True))
    room.ask("Ann", "grab", "ball")
    for step in range(-10, 1):
        room.run(1 / 30, 1)
        room.move("Ann", "ball", (step / 10, 0, 2 + step / 10))
    room.ask("Ann", "release", prop)
    room.run(0.4)
    assert_allclose(room.at("ball"), [speed * 0.4, 0, 2 + speed * 0.4 - G * 0.4**2 / 2], atol=1e-9)


def test_ten_moves_a_second_come_out_as_even_steps():
    room, xs = Room(CRATE), []
    room.ask("Ann", "grab", "crate")
    for step in range(30):
        if step % 3 == 0:
            room.move("Ann", "crate", (step / 30, 0, 1))
        room.run(1 / 30, 1)
        xs.append(room.at("crate")[0])
    assert_allclose(np.diff(xs[3:]), 1 / 30)


@pytest.mark.parametrize("shape", ["box", "cylinder"])
@pytest.mark.parametrize("seed", range(4))
def test_what_lands_on_an_edge_comes_to_lie_flat(shape, seed):
    room = Room(Prop(name="it", shape=shape, fall=True, floor=0.5))
    room.ask("Ann", "grab", "it")
    room.move("Ann", "it", (0, 0, seed), Rotation.random(random_state=seed))
    room.ask("Ann", "release", "it")
    room.run(3, 90)
    assert room.at("it")[2] == pytest.approx(0.65)
    assert abs(room.turn("it").apply([0, 0, 1])[2]).round(6) in (0, 1)


def test_a_prop_spins_only_while_free_and_goes_back_when_left_alone():
    room = Room(Prop(name="top", yaw=10, spin=90, return_after=3))
    room.run(0.5)
    room.ask("Ann", "grab", "top")
    room.run(1)
    assert room.turn("top").as_rotvec(degrees=True) == pytest.approx([0, 0, 55])
    tilted = Rotation.random(random_state=0)
    room.move("Ann", "top", (5, 0, 1), tilted)
    room.ask("Ann", "release", "top")
    room.run(2.9)
    assert room.turn("top").approx_equal(Rotation.from_euler("z", 261, degrees=True) * tilted)
    assert room.at("top")[0] == 5
    room.run(0.2)
    assert room.at("top")[0] == 0


def test_a_node_drives_a_prop_while_nobody_holds_it():
    room = Room(Prop(name="drone", fall=True))
    room.drive("drone", (1, 2, 3), (math.nan, 0, 0))
    room.run(0.4)
    assert room.at("drone").tolist() == [1, 2, 3]
    room.ask("Ann", "grab", "drone")
    room.drive("drone", (0, 0, 5))
    assert room.at("drone").tolist() == [1, 2, 3]
    room.ask("Ann", "release")
    room.run(3)
    assert_allclose(room.at("drone"), [1, 2, 0.15])
    with pytest.raises(MocapError, match="'robot': unknown prop 'dron'; did you mean 'drone'"):
        room.drive("dron", (0, 0, 0))


@pytest.mark.parametrize(
    "numbers", [(math.nan, 1, 0), (1e30, 1, 0), (0, 0, 0), (0, math.nan, 0), (0, 1, -1)]
)
def test_a_move_to_nowhere_is_refused(numbers):
    (x, w, size), room = numbers, Room(CRATE)
    room.ask("Ann", "grab", "crate")
    with pytest.raises(MocapError, match="not one"):
        room.table.move(
            "Ann", "crate", Place(np.array([x, 0, 0]), np.array([0, 0, 0, w]), size), 0, 0
        )


NAMES = st.sampled_from(["a", "b", "c", "d", ""])


@given(st.lists(st.tuples(st.sampled_from("XY"), st.sampled_from(ACTIONS), NAMES, NAMES)))
def test_events_and_groups_agree_with_the_holders_whatever_is_asked(requests):
    props = [Prop(name=name, fall=True, group="a" * (name in "bc")) for name in "abcd"]
    room, told = Room(*props), dict.fromkeys("abcd", "")
    for request in requests:
        with contextlib.suppress(MocapError):
            room.ask(*request)
        room.move(request[0], request[3] or "a", (1, 2, 3), size=0.5)
        room.run(0.3, 1)
    for kind, person, details in room.table.take_changes():
        assert told[details["prop"]] == ("" if kind == "grab" else person)
        told[details["prop"]] = person if kind == "grab" else ""
    assert list(told.values()) == room.holders
    pieces = {each.group or each.prop for each in room.table.standings()}
    assert len(pieces) == len(set(room.table.pieces.values()))


def test_a_saved_table_is_restored_unless_it_is_damaged_or_of_other_props(tmp_path):
    room, file = Room(CRATE, LID, CUP), tmp_path / "props.json"
    room.ask("Ann", "grab", "crate")
    room.ask("Ann", "group", "crate", "cup")
    room.move("Ann", "crate", (0, 5, 1))
    room.run(0.2)
    saved.save(file, saved.snapshot(room.table))
    again, other = Room(CRATE, LID, CUP), Room(CRATE, LID)
    for each in (again, other):
        saved.restore(file, each.table)
    assert (again.holders, again.at("cup").tolist()) == (["Ann", "", "Ann"], [2, 5, 1])
    assert other.holders == ["", ""]
    again.run(6.9)
    assert again.holders == ["Ann", "", "Ann"]
    again.run(0.2)
    assert again.holders == ["", "", ""]
    content = json.loads(file.read_text())
    for change, cause in (({"version": 2}, "version 2"), ({"pieces": []}, "damaged")):
        file.write_text(json.dumps(content | change))
        with pytest.raises(MocapError, match=cause):
            saved.restore(file, again.table)
