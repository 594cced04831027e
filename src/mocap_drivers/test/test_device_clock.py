import numpy as np
import pytest

from mocap_drivers.decoding.device_clock import DeviceClock


@pytest.mark.parametrize("drift", [-200e-6, 0, 200e-6])
def test_ten_minutes_of_drift_and_jitter_cost_about_a_millisecond(drift):
    captured = np.arange(36_000) / 60
    delays = np.random.default_rng(1).exponential(0.005, len(captured))
    arrivals = np.maximum.accumulate(captured + delays)
    clock = DeviceClock()
    stamps = np.array(
        [
            clock.capture_ns(round((77 + time * (1 + drift)) * 1e9), round(arrival * 1e9)) / 1e9
            for time, arrival in zip(captured, arrivals, strict=True)
        ]
    )
    assert np.abs(stamps - captured)[60:].max() < 0.0015
    assert (stamps <= arrivals + 1e-9).all()
    assert (np.diff(stamps) >= 0).all()
