/** The viewer's page. */

import { Display } from "./page/display";
import { byId } from "./page/dom";
import { showNotice } from "./page/overlay";
import { Viewer } from "./page/viewer";
import { isQualityName } from "./scene/quality";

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
    byId("connection").hidden = byId("tools").hidden = true;
    showNotice({
      title: "This browser cannot draw the stage",
      detail: "The viewer needs WebGL 2. Turn on hardware acceleration, or try another browser.",
    });
    return;
  }
  new Viewer(page, display);
}

start();
