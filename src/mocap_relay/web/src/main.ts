/** The spectator's page. */

import { Client } from "./client";
import { connectionFor } from "./page/address";
import { OrbitCamera } from "./page/camera";
import { Controls } from "./page/controls";
import { Display } from "./page/display";
import { byId } from "./page/dom";
import { Overlay, showNotice } from "./page/overlay";
import { browser } from "./page/platform";
import { NameTags } from "./page/tags";
import { isQualityName } from "./scene/quality";
import { Stage } from "./scene/stage";

/** Metres. Less than a pixel from the usual distance, and it silences whatever stands still. */
const TOLERANCE = 0.004;
const OVERLAY_INTERVAL_MS = 200;

function watch(page: URL, canvas: HTMLCanvasElement, display: Display): void {
  const stage = new Stage();
  const camera = new OrbitCamera(canvas);
  const tags = new NameTags(byId("tags"));
  const overlay = new Overlay(stage.palette);
  const client = new Client(browser, {
    ...connectionFor(page),
    interest: { tolerance: TOLERANCE },
    onEvent(event) {
      stage.react(event);
      overlay.announce(event);
    },
    onMissed: (missed) => overlay.announceMissed(missed),
  });
  setInterval(() => overlay.update(client, browser.now()), OVERLAY_INTERVAL_MS);

  const controls = new Controls(page, canvas, camera, stage);

  let drawnAt = browser.now();
  display.renderer.setAnimationLoop(() => {
    // Until the facts come, it is not known whether there is a court or a bare stage to draw.
    if (display.busy || client.world.facts.size === 0) return;
    const now = browser.now();
    display.prepare(camera, now - drawnAt);
    stage.update(client.world, now, camera.position, display.quality);
    camera.update(stage, now - drawnAt);
    display.draw(stage, camera);
    tags.update(stage, camera, display.width, display.height);
    controls.update();
    client.setInterest({ tolerance: TOLERANCE, view: camera.interest });
    drawnAt = now;
  });
}

function start(): void {
  // Pasting another invitation changes only the fragment, which alone would not load the page.
  addEventListener("hashchange", () => location.reload());
  const page = new URL(location.href);
  const canvas = byId("stage") as HTMLCanvasElement;
  const quality = page.searchParams.get("quality");
  let display: Display;
  try {
    display = new Display(canvas, isQualityName(quality) ? quality : null);
  } catch {
    byId("connection").hidden = true;
    showNotice({
      title: "This browser cannot draw the stage",
      detail: "The viewer needs WebGL 2. Turn on hardware acceleration, or try another browser.",
    });
    return;
  }
  watch(page, canvas, display);
}

start();
