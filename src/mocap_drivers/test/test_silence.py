from mocap_drivers.silence import Silence


def test_it_warns_within_seconds_then_seldom_and_again_after_each_loss():
    silence = Silence(("127.0.0.1", 9763), "switch it on", 0)
    assert [second for second in range(70) if silence.warning(0, second)] == [3, 63]
    assert [silence.ended(70), silence.ended(71)] == [True, False]
    assert [second for second in range(72, 80) if silence.warning(0, second)] == [74]
    assert silence.ended(80)


def test_the_likely_cause_depends_on_the_host_and_on_what_came():
    def warning(host, datagrams):
        return Silence((host, 9763), "switch it on", 0).warning(datagrams, 5)

    assert "set host to 0.0.0.0" in warning("127.0.0.1", 0)
    assert "firewall" in warning("0.0.0.0", 0)
    assert "hold no body: switch it on" in warning("127.0.0.1", 3)
