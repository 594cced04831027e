"""A screen, a headset, a microphone and a camera for Chromium."""

import wave
from pathlib import Path

import numpy as np

from harness.browser import chromium
from harness.needs import missing

IWER = Path(__file__).parents[2] / "src/mocap_relay/web/node_modules/iwer/build/iwer.min.js"
# Drawing flat out in software would starve the show. A `hidden` page draws nothing, as a tab does.
FEW_FRAMES = """
    let restsUntil = 0, drawing = () => false;
    window.cancelAnimationFrame = (timer) => clearInterval(timer);
    window.requestAnimationFrame = (draw) => {
        const timer = setInterval(() => {
            const began = performance.now();
            if (window.hidden || began < restsUntil || drawing()) return;
            clearInterval(timer);
            draw(began);
            restsUntil = performance.now() + 150;
            // The emulator blanks the canvas in each frame, even one that the page must skip.
            const gl = window.headset?.appCanvas?.getContext("webgl2");
            const fence = gl?.fenceSync(gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
            gl?.flush();
            drawing = () => gl && gl.getSyncParameter(fence, gl.SYNC_STATUS) === gl.UNSIGNALED;
        }, 20);
        return timer;
    };
"""
HEADSET = """;
    window.headset = new IWER.XRDevice(IWER.metaQuest3);
    headset.installRuntime({ forceInstall: true });
    // The emulator asks for these in each frame, and the answer waits for all drawing to end.
    const gl = WebGL2RenderingContext;
    const cleared = {
        [gl.COLOR_CLEAR_VALUE]: [0, 0, 0, 1],
        [gl.DEPTH_CLEAR_VALUE]: 1,
        [gl.STENCIL_CLEAR_VALUE]: 0,
    };
    const { getParameter } = gl.prototype;
    gl.prototype.getParameter = function (key) {
        return cleared[key] ?? getParameter.call(this, key);
    };
"""
RATE, TONE_HZ = 48_000, 1500
# In Y'CbCr. The camera sees red where a face would be, and blue to either side.
RED, BLUE = (81, 90, 240), (41, 240, 110)


def write_tone(path):
    """In bursts, as a browser's noise suppression learns to remove a steady one."""
    time = np.arange(4 * RATE) / RATE
    tone = np.sin(2 * np.pi * TONE_HZ * time) * np.maximum(np.sin(2 * np.pi * time), 0)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((12_000 * tone).astype("<i2").tobytes())


def write_film(path):
    planes = np.empty((3, 240, 320), np.uint8)
    planes.T[:] = BLUE
    planes.T[90:230] = RED
    frame = b"FRAME\n" + planes[0].tobytes() + planes[1:, ::2, ::2].tobytes()
    path.write_bytes(b"YUV4MPEG2 W320 H240 F15:1 Ip A1:1 C420jpeg\n" + 2 * frame)


def chromium_with_devices(folder):
    """Its microphone hears the tone, and its camera sees the film."""
    write_tone(folder / "tone.wav")
    write_film(folder / "film.y4m")
    return chromium(
        "--use-fake-device-for-media-stream",
        f"--use-file-for-fake-audio-capture={folder / 'tone.wav'}",
        f"--use-file-for-fake-video-capture={folder / 'film.y4m'}",
        "--deny-permission-prompts",
    )


def headset_script():
    """Gives a page an emulated headset, as `window.headset`."""
    if not IWER.exists():
        missing("the headset emulator: run `npm ci` in src/mocap_relay/web")
    return IWER.read_text() + HEADSET
