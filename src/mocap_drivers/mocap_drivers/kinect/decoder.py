"""The sensor's frames in, bodies out."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from mocap_core.axes import Y_UP
from mocap_core.errors import MocapError
from mocap_core.frames import NANOSECONDS, BodyFrame, Origin, Stamper, Step
from mocap_core.poses import Poses
from mocap_drivers.capture import Capture
from mocap_drivers.decoding.sample_order import SampleOrder
from mocap_drivers.kinect import extras, sdk
from mocap_drivers.kinect.bones import Sighting
from mocap_drivers.kinect.fitting import Fit
from mocap_drivers.kinect.floor import Floor, guess_floor
from mocap_drivers.kinect.person import MEASURING_FRAMES, Person

FARTHEST = 100.0
"""Metres. The sensor sees 4.5, but its simulator plays a clip wherever that goes."""
NEAREST_LEGS = 1.1
"""Metres. Any nearer, a view 60 degrees high cannot hold both head and knees, yet the sensor may
claim to track legs, which it has found in the arms."""
FORGET_FRAMES = sdk.RATE // 2
FLOOR_MEMORY_S = 1.0
"""The sensor's plane is averaged over about this long, or its tremor would shake every body."""


class Decoder:
    """One sensor's frames. Performers are called `name`, `name 2` and so on.

    `tilt` is how many degrees the sensor looks up, if that is known.
    """

    def __init__(
        self, source: str, name: str = "", *, native: bool = False, tilt: float | None = None
    ) -> None:
        self._stamper, self._order = Stamper(source), SampleOrder()
        self._name, self._native = name or source, native
        self._tilt = None if tilt is None else math.radians(tilt)
        self._people: dict[str, Person] = {}
        self._surveys: dict[str, list[Sighting]] = {}
        self._time_ns: int | None = None
        self.found_floor: Floor | None = None
        self.guessed_floor: Floor | None = None

    def survey(self, frames: Sequence[sdk.Frame]) -> None:
        """Takes bones and floor from a whole recording, so that it plays from its first frame."""
        surveys = defaultdict(list)
        for frame in frames:
            self.found_floor = self.found_floor or Floor.from_plane(frame.floor)
            for body in frame.bodies:
                if sighting := _sight(body):
                    surveys[body.id].append(sighting)
        self._surveys = dict(surveys)
        if surveys:
            longest = max(surveys.values(), key=len)
            self._guess_floor(Person(0, longest), longest)

    def measure_again(self) -> None:
        """Takes everyone's bones, and the guess at the floor, from the last second."""
        people = [each for each in self._people.values() if len(each.recent) >= MEASURING_FRAMES]
        for person in people:
            person.measure(person.recent)
        if people:
            self._guess_floor(people[0], people[0].recent)

    def decode(self, frame: sdk.Frame, arrival_ns: int) -> Capture:
        capture = Capture(packets=1)
        time_ns = arrival_ns if frame.time_ns is None else frame.time_ns
        step = self._order.step(time_ns, time_ns, arrival_ns)
        if step is Step.STALE:
            return capture
        if step is Step.RESTART:
            self._begin()
        if frame.time_ns is not None:
            capture.lost = self._order.missed
        stamp_ns = self._order.clock.capture_ns(time_ns, arrival_ns)
        seconds = 0 if self._time_ns is None else (time_ns - self._time_ns) / NANOSECONDS
        self._time_ns = time_ns
        if plane := Floor.from_plane(frame.floor):
            share = -math.expm1(-seconds / FLOOR_MEMORY_S)
            self.found_floor = (self.found_floor or plane).toward(plane, share)
        if bodies := self._follow(frame.bodies, seconds, capture.problems):
            self._describe(bodies, time_ns, self._stamper.next(stamp_ns), capture)
        return capture

    def restart(self) -> None:
        """The next frame does not follow from the last. People keep their bones."""
        self._order.reset()
        self._begin()

    def _begin(self) -> None:
        self._stamper.restart()
        self._time_ns = None
        for person in self._people.values():
            person.fitted_ns = None

    def _follow(
        self, bodies: Sequence[sdk.Body], seconds: float, problems: list[MocapError]
    ) -> list[sdk.Body]:
        """Those that are ready to be shown."""
        for id, person in list(self._people.items()):
            person.absent_frames += 1
            if person.absent_frames > FORGET_FRAMES:
                del self._people[id]
        ready = []
        for id, body in {body.id: body for body in bodies[: sdk.MOST_BODIES]}.items():
            sighting = _sight(body)
            if sighting is None:
                problems.append(MocapError("a body came with no usable position for its spine"))
                continue
            if id not in self._people:
                taken = {person.number for person in self._people.values()}
                number = next(n for n in itertools.count(1) if n not in taken)
                self._people[id] = Person(number, self._surveys.get(id, ()))
            self._people[id].see(sighting, seconds)
            if self._people[id].offsets is not None:
                ready.append(body)
        return sorted(ready, key=lambda body: self._people[body.id].number)

    def _guess_floor(self, person: Person, sightings: Sequence[Sighting]) -> Floor:
        assert person.offsets is not None
        self.guessed_floor = guess_floor(sightings, person.offsets, self._tilt)
        return self.guessed_floor

    def _describe(
        self, bodies: list[sdk.Body], time_ns: int, origin: Origin, capture: Capture
    ) -> None:
        people = [self._people[body.id] for body in bodies]
        floor = self.found_floor or self.guessed_floor
        floor = floor or self._guess_floor(people[0], people[0].recent)
        ids = tuple(body.id for body in bodies)
        names = tuple(
            self._name if each.number == 1 else f"{self._name} {each.number}" for each in people
        )
        capture.bodies.append(BodyFrame(origin, ids, names, _fit(people, floor, time_ns)))
        capture.hands, capture.leans = extras.hands(origin, bodies), extras.leans(origin, bodies)
        if self._native:
            pairs = zip(bodies, people, strict=True)
            poses = Poses.stack(
                [extras.native_pose(b, each.recent[-1], floor) for b, each in pairs]
            )
            frame = BodyFrame(origin, ids, names, poses, rig=extras.NATIVE_RIG.name)
            capture.native.append((extras.NATIVE_RIG, frame))


def _sight(body: sdk.Body) -> Sighting | None:
    """A joint that is nowhere counts as not tracked. Without a root, there is no body."""
    usable = np.abs(body.positions).max(axis=-1) < FARTHEST
    states = np.clip(body.states, sdk.NOT_TRACKED, sdk.TRACKED) * usable
    if states[sdk.Joint.SpineBase] == sdk.NOT_TRACKED:
        return None
    if body.positions[sdk.Joint.SpineBase, 2] < NEAREST_LEGS:
        legs = sdk.KNEES + sdk.ANKLES + sdk.FEET
        states[legs] = np.minimum(states[legs], sdk.INFERRED)
    points = np.where(usable[:, None], body.positions, body.positions[sdk.Joint.SpineBase])
    return Sighting(Y_UP.vectors_in(points), states)


def _fit(people: Sequence[Person], floor: Floor, time_ns: int) -> Poses:
    targets = [person.targets(floor.level(person.recent[-1].points)) for person in people]
    points, known, confidences = map(np.array, zip(*targets, strict=True))
    gaps = [math.inf if each.fitted_ns is None else time_ns - each.fitted_ns for each in people]
    offsets = np.array([person.offsets for person in people])
    before = np.array([person.turns for person in people])
    fit = Fit(points, known, offsets, before, np.array(gaps) / NANOSECONDS)
    for person, turns in zip(people, fit.turns, strict=True):
        person.turns, person.fitted_ns = turns, time_ns
    return fit.poses(confidences)
