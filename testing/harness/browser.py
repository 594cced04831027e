"""A real Chromium, for tests of the web pages."""

import contextlib
import io
import re

import numpy as np
from matplotlib.colors import rgb_to_hsv
from matplotlib.image import imread
from playwright.sync_api import sync_playwright

from harness.needs import program

ARGUMENTS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--disable-quic",
    # No name resolves, so nothing but 127.0.0.1 can be reached.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # The same pixels with or without a graphics card.
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
)
PATIENCE_MS = 60_000


@contextlib.contextmanager
def chromium(*arguments):
    path = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=ARGUMENTS + arguments)
        with contextlib.closing(browser):
            yield browser


class Tab:
    """A Playwright `page`, and every error that it has logged or thrown."""

    def __init__(self, browser, width=800, height=500, **options):
        self.page = browser.new_page(viewport={"width": width, "height": height}, **options)
        self.page.set_default_timeout(PATIENCE_MS)
        self.errors = []
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", self._note)

    def _note(self, message):
        if message.type == "error":
            self.errors.append(message.text)

    def canvas_pixels(self):
        """(height, width, 3) from 0 to 1: what is on screen, less the text over the canvas."""
        # A headset's emulator wraps the canvas.
        style = "body > :not(canvas, :has(> canvas)) { display: none !important }"
        picture = self.page.screenshot(style=style)
        return np.asarray(imread(io.BytesIO(picture)))[..., :3]


def with_hue(pixels, colour):
    """The pixels that have the hue of a CSS `rgb(...)`."""
    wanted = rgb_to_hsv(np.array(re.findall(r"\d+", colour), float) / 255)[0]
    hue, saturation, value = np.moveaxis(rgb_to_hsv(pixels), -1, 0)
    return (abs((hue - wanted + 0.5) % 1 - 0.5) < 0.025) & (saturation > 0.35) & (value > 0.3)
