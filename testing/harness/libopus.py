"""The system's libopus through ctypes, and measures of a tone, to check the C# binding against."""

import base64
import ctypes

import numpy as np

from harness.needs import missing

RATE, FRAME = 48000, 960


def _coder(kind, *arguments):
    try:
        library = ctypes.CDLL("libopus.so.0")
    except OSError:
        missing("libopus.so.0")
    state = ctypes.create_string_buffer(getattr(library, f"opus_{kind}_get_size")(1))
    assert getattr(library, f"opus_{kind}_init")(state, RATE, 1, *arguments) == 0
    return library, state


def encode(samples):
    library, state = _coder("encoder", 2049)  # OPUS_APPLICATION_AUDIO
    room = ctypes.create_string_buffer(200)
    packets = []
    for frame in np.asarray(samples, np.float32).reshape(-1, FRAME):
        length = library.opus_encode_float(state, frame.tobytes(), FRAME, room, len(room))
        assert length > 0
        packets.append(room.raw[:length])
    return packets


def decode(packets):
    library, state = _coder("decoder")
    frames = np.zeros((len(packets), FRAME), np.float32)
    for packet, frame in zip(packets, frames, strict=True):
        room = frame.ctypes.data_as(ctypes.c_void_p)
        assert library.opus_decode_float(state, packet, len(packet), room, FRAME, 0) == FRAME
    return frames.ravel()


def tone(hertz, seconds, rate=RATE, amplitude=0.25):
    return amplitude * np.sin(2 * np.pi * hertz * np.arange(round(seconds * rate)) / rate)


def pitch(samples, rate=RATE):
    spectrum = np.abs(np.fft.rfft(samples * np.hanning(len(samples)), 4 * rate))
    return spectrum.argmax() / 4


def amplitude(samples):
    return np.sqrt(2 * np.mean(np.square(samples)))


def to_text(samples):
    return base64.b64encode(np.asarray(samples, np.float32).tobytes()).decode()


def from_text(text):
    return np.frombuffer(base64.b64decode(text), np.float32)
