import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mocap_stage.roster import AwakeClock, Group, Roster


def group(source="suit", inferred=False, **names):
    return Group(source, tuple(names), tuple(names.values()), inferred)


class Show:
    """A roster whose timer runs on time."""

    def __init__(self):
        self.told, self.now, self.clock = [], 100.0, AwakeClock(100.0)
        self.roster = Roster(self.told.append, claim=lambda *_: False)

    def take_changes(self):
        return [self.told.pop(0) for _ in range(len(self.told))]

    def admit(self, group):
        return self.roster.admit(group, self.clock.at(self.now))

    def run(self, seconds, *sending):
        for _ in np.arange(0, seconds - 1e-9, 0.02):
            self.now += 0.02
            for each in sending:
                self.admit(each)
            self.roster.expire(self.clock.at(self.now))

    def changes(self):
        return [(change.kind, change.performer) for change in self.take_changes()]


def test_a_performer_joins_leaves_within_half_a_second_and_is_taken_back():
    show = Show()
    show.run(1, group(a="Ada"))
    assert show.take_changes() == [("join", "Ada", {"source": "suit", "id": "a"})]
    show.run(0.38)
    assert show.changes() == []
    show.run(0.04)
    assert show.changes() == [("leave", "Ada")]
    assert show.admit(group(a="Ada")).names == ("Ada",)
    assert show.changes() == [("join", "Ada")]


def test_our_own_stall_is_not_their_silence():
    show = Show()
    show.run(0.1, group(a="Ada"))
    show.now += 30
    show.run(0.1)
    assert show.changes() == [("join", "Ada")]
    show.run(0.4)
    assert show.changes() == [("leave", "Ada")]


def test_moving_between_messages_is_not_leaving():
    show = Show()
    show.run(1, group(a="Ada", b="Bo"))
    show.run(1, group(b="Bo"), group(a="Ada"))
    show.run(1, group(b="Bo"))
    assert show.changes() == [("join", "Ada"), ("join", "Bo"), ("leave", "Ada")]


def test_an_inferred_body_replaces_its_source_while_it_is_live():
    show, partial, inferred = Show(), group(a="Ada", b="Bo"), group(inferred=True, a="Ada")
    assert show.admit(partial).rows == (0, 1)
    assert show.admit(inferred) == ((0,), ("a",), ("Ada",), ())
    assert show.admit(partial) == ((1,), ("b",), ("Bo",), ())
    show.run(0.6, partial)
    assert show.admit(partial).rows == (0, 1)
    assert show.changes() == [("join", "Ada"), ("join", "Bo")]


def test_namesakes_keep_their_names_whoever_comes_back_first():
    show, first, second = Show(), group("left", a="Ada"), group("right", a="ada")
    assert show.admit(first).names + show.admit(second).names == ("Ada", "ada 2")
    show.run(1, second)
    assert show.admit(second).names == ("ada 2",)
    show.run(1)
    assert show.admit(second).names + show.admit(first).names == ("ada 2", "Ada")


def test_a_source_can_change_a_name_and_change_it_back():
    show = Show()
    for name in ("suit 1", "Ada", "suit 1"):
        assert show.admit(group(a=name)).names == (name,)
    assert [(c.kind, c.details.get("was")) for c in show.take_changes()] == [
        ("join", None),
        ("rename", "suit 1"),
        ("rename", "Ada"),
    ]


def test_names_are_tidied():
    names = group(a="Zoe\u0308", b="Zoë", c=" two\nlines\0", d="", e="名" * 99, f="名" * 70)
    expected = ("Zoë", "Zoë 2", "two lines", "suit", "名" * 64, "名" * 62 + " 2")
    assert Show().admit(names).names == expected


def test_a_repeated_id_is_one_body():
    assert Show().admit(Group("suit", ("a", "a"), ("Ada", "Bo"))) == ((0,), ("a",), ("Ada",), ())


def test_a_crowd_is_decided_once():
    show, crowd = Show(), {f"id{n}": "extra" for n in range(25)}
    first = show.admit(group(**crowd))
    show.run(1, group(**crowd), group("other", a="extra"))
    assert show.admit(group(**crowd)) is first


NAMES = st.sampled_from(["Ada", "Ada 2", "ADA", ""]) | st.text(max_size=80)
GROUPS = st.builds(
    lambda source, inferred, names: group(source, inferred, **names),
    st.sampled_from("xy"),
    st.booleans(),
    st.dictionaries(st.sampled_from("abc"), NAMES),
)


@given(st.lists(GROUPS | st.floats(0, 0.7), max_size=30))
def test_the_events_always_tell_who_is_on_stage(steps):
    show, on_stage = Show(), {}
    for step in [*steps, 0.6]:
        shown = show.admit(step) if isinstance(step, Group) else show.run(step)
        for kind, name, details in show.take_changes():
            key = details["source"], details["id"]
            before = {"join": None, "leave": name, "rename": details.get("was")}[kind]
            assert on_stage.pop(key, None) == before
            if kind != "leave":
                assert 0 < len(name) <= 64
                assert name not in on_stage.values()
                on_stage[key] = name
        if shown:
            assert shown.names == tuple(on_stage[step.source, id] for id in shown.ids)
    assert not on_stage
