"""Voice in C#, on a simulated clock, against libopus called from Python."""

import json

import numpy as np
import pytest

from harness import libopus
from harness.libopus import RATE, amplitude, pitch, tone

EPOCH = 1_798_178_400
LOOKAHEAD = 0.0065  # libopus's own delay

pytestmark = pytest.mark.usefixtures("installed")


@pytest.fixture(scope="module")
def installed():
    libopus.encode([])


@pytest.fixture
def speak(csharp):
    """The times since the first sample, levels and packets that C# sends for these samples."""

    def run(samples, rate=RATE, **options):
        given = {"samples": libopus.to_text(samples), "rate": rate, **options}
        sent = [bytes.fromhex(message) for message in csharp("speak", given)]
        assert all(message[0] == 6 and message[7:9] == b"\0\0" for message in sent)
        ticks = np.array([int.from_bytes(message[1:7], "little") for message in sent])
        return ticks / 1e4 - EPOCH - 1, [each[9] for each in sent], [each[10:] for each in sent]

    return run


@pytest.fixture
def hear(csharp):
    """What C# plays from time 0 for packets captured at `times`, and the delay of the body."""

    def run(packets, times, latency, seconds, rate=RATE, **options):
        arrivals = np.maximum.accumulate(times + 0.02 + latency)
        rows = zip(1 + times, 1 + arrivals, map(bytes.hex, packets), strict=True)
        given = {"packets": list(rows), "seconds": seconds, "rate": rate, **options}
        heard = csharp("hear", given)
        return libopus.from_text(heard["samples"]), heard["body_delay"]

    return run


def sounding(samples, rate=RATE):
    """The start and end of each run of sound, in seconds."""
    loud = np.flatnonzero(np.abs(samples) > 0.08) / rate
    breaks = np.flatnonzero(np.diff(loud) > 0.003)
    return np.stack([loud[np.r_[0, breaks + 1]], loud[np.r_[breaks, -1]]], -1)


@pytest.mark.parametrize(("rate", "channels"), [(48000, 1), (44100, 2), (16000, 1), (96000, 1)])
def test_a_microphones_tone_keeps_its_pitch_and_level(speak, rate, channels):
    times, levels, packets = speak(tone(997, 2, rate).repeat(channels), rate, channels=channels)

    decoded = libopus.decode(packets)[RATE // 2 :]
    assert pitch(decoded) == pytest.approx(997, abs=0.5)
    assert amplitude(decoded) == pytest.approx(0.25, rel=0.05)
    assert set(levels) == {round(-20 * np.log10(0.25 / np.sqrt(2)))}
    np.testing.assert_allclose(times, 0.02 * np.arange(100), atol=0.005)
    np.testing.assert_allclose(np.diff(times), 0.02, atol=0.0005)


def test_what_is_above_the_band_is_not_folded_into_it(speak):
    assert len(speak(tone(40_000, 1, 96000), 96000)[0]) <= 16  # The click of its start


def test_silence_sends_nothing_and_a_word_is_sent_whole(speak):
    samples = np.random.default_rng(1).normal(0, 0.001, 4 * RATE)
    samples[RATE : 2 * RATE] += tone(440, 1)
    times, _, _ = speak(samples)
    assert times[0] == pytest.approx(0.98, abs=0.005)
    assert times[-1] == pytest.approx(2.3, abs=0.025)
    np.testing.assert_allclose(np.diff(times), 0.02, atol=0.0005)


@pytest.mark.parametrize("why", [{"muted": True}, {"backlog": 5000}])
def test_nothing_is_sent_while_muted_or_behind(speak, why):
    assert speak(tone(440, 0.5), **why)[2] == []


def test_noise_stays_within_the_gateways_limit_and_stamps_follow_a_drifting_device(speak):
    noise = np.random.default_rng(1).normal(0, 2, 20 * RATE)
    noise[1000:1010] = [np.nan, np.inf] * 5
    times, _, packets = speak(noise, drift=1.002)
    assert max(10 + len(packet) for packet in packets) * 8 * 50 < 96_000
    np.testing.assert_allclose(times, 0.02 * 1.002 * np.arange(1000), atol=0.008)


@pytest.mark.parametrize(("rate", "drift"), [(48000, 1), (44100, 1.002), (24000, 0.998)])
def test_a_tone_is_played_unbroken_through_jitter(hear, rate, drift):
    latency = np.random.default_rng(1).uniform(0, 0.06, 500)
    latency[:3] = 0.06
    times = 0.02 * np.arange(500)
    played, _ = hear(libopus.encode(tone(997, 10)), times, latency, 11, rate, drift=drift)

    [(start, end)] = sounding(played, rate)
    assert 0.08 < start < 0.16
    assert (end / drift - start) == pytest.approx(10, abs=0.03)
    steady = played[2 * rate : 9 * rate]
    assert pitch(steady[-rate:], rate) == pytest.approx(997, rel=0.005)
    assert amplitude(steady) == pytest.approx(0.25, rel=0.05)
    # Any sine obeys this recurrence, so a click stands out.
    kinks = steady[2:] + steady[:-2] - 2 * np.cos(2 * np.pi * 997 / rate) * steady[1:-1]
    assert np.abs(kinks).max() < 0.01


@pytest.mark.parametrize("body_latency", [0.005, 0.2])
def test_words_are_played_in_step_with_the_body_whichever_comes_first(hear, body_latency):
    starts = np.array([0.5, 2, 3.3])
    times = (starts[:, None] + 0.02 * np.arange(20)).ravel()
    played, delay = hear(libopus.encode(tone(997, 1.2)), times, 0.03, 4.5, body=body_latency)

    assert delay == pytest.approx(max(body_latency + 0.025, 0.08), abs=0.015)
    words = sounding(played)
    assert len(words) == 3
    np.testing.assert_allclose(words[1:] - delay, starts[1:, None] + [0, 0.4], atol=0.012)


def test_after_a_stall_speech_is_current_again(hear):
    times = 0.02 * np.arange(450)
    latency = np.where((times >= 1) & (times < 2), 2 - times, 0.01)
    played, _ = hear(libopus.encode(tone(997, 9)), times, latency, 10)
    assert 9.05 < sounding(played)[-1, 1] < 9.25
    assert amplitude(played[8 * RATE : 9 * RATE]) == pytest.approx(0.25, rel=0.05)


def test_a_packet_that_is_not_20_ms_of_opus_is_a_gap(hear):
    packets = libopus.encode(tone(997, 1))
    packets[20:23] = [b"", b"\xff\xff\xff", b"\xf0\xff\xfe"]
    played, _ = hear(packets, 0.02 * np.arange(50), 0.01, 1.5)
    words = sounding(played)
    # The last is 10 ms of silence, from which the decoder takes two packets to recover.
    assert 0.05 < words[1, 0] - words[0, 1] < 0.12
    assert words[-1, 1] - words[0, 0] == pytest.approx(1 - LOOKAHEAD, abs=0.015)


def test_another_thread_may_read_while_packets_arrive(csharp):
    peaks = csharp("race", [packet.hex() for packet in libopus.encode(tone(1000, 1))[10:]])
    assert len(peaks) >= 300
    assert np.median(peaks) == pytest.approx(0.25, rel=0.1)
    assert max(peaks) < 0.8


def test_a_missing_libopus_is_explained(dotnet, checks_program, tmp_path, monkeypatch):
    for name in ("libopus.so", "libopus.so.0"):
        (tmp_path / name).write_text("A library that cannot be loaded hides the system's.")
    monkeypatch.setitem(dotnet.environment, "LD_LIBRARY_PATH", str(tmp_path))
    assert "install libopus0" in json.loads(dotnet.run(checks_program, "speak", "{}"))
    assert not any(json.loads(dotnet.run(checks_program, "checks", "{}")).values())
