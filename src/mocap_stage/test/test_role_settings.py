from mocap_stage.settings import Role


def test_a_replayed_namesake_plays_a_role_only_if_its_source_is_named():
    assert Role(name="Hamlet", performer="ada").fits("suit", "0", "Ada")
    assert not Role(name="Hamlet", performer="ada").fits("replay/suit", "0", "Ada")
    assert Role(name="Hamlet", source="replay/suit").fits("replay/suit", "0", "Ada")
