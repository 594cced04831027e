/** The viewer's scene, in a frame. It draws outside Preact, at the display's own pace. */

import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";

import type { Client } from "../client";
import { OrbitCamera } from "../page/camera";
import { Display } from "../page/display";
import { browser } from "../page/platform";
import { NameTags } from "../page/tags";
import { isQualityName } from "../scene/quality";
import type { Stage } from "../scene/stage";

/** A software renderer rests for this many times as long as it drew, to leave the controls quick. */
const SOFTWARE_REST = 4;
/** Seconds. */
const LONGEST_REST = 2;

interface Props {
  client: Client;
  stage: Stage;
  /** Called before each frame's camera moves. */
  direct?(camera: OrbitCamera): void;
}

export function Picture({ client, stage, direct }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const layer = useRef<HTMLDivElement>(null);
  const orbit = useRef<OrbitCamera>(null);
  const following = useSignal(true);
  const drawable = useSignal(true);

  useEffect(() => {
    const quality = new URLSearchParams(location.search).get("quality");
    let display: Display;
    try {
      display = new Display(canvas.current!, isQualityName(quality) ? quality : null);
    } catch {
      drawable.value = false;
      return;
    }
    const camera = (orbit.current = new OrbitCamera(canvas.current!));
    const tags = new NameTags(layer.current!);
    let drawnAt = browser.now();
    let restsUntil: number | null = 0;
    display.renderer.setAnimationLoop(() => {
      const now = browser.now();
      if (display.busy) return;
      restsUntil ??= now + Math.min(SOFTWARE_REST * (now - drawnAt), LONGEST_REST);
      if (now < restsUntil || client.world.facts.size === 0) return;
      display.prepare(camera, now - drawnAt);
      stage.update(client.world, now, camera.position, display.quality);
      direct?.(camera);
      camera.update(stage, now - drawnAt);
      display.draw(stage, camera);
      tags.update(stage, camera, display.width, display.height);
      following.value = camera.following;
      if (display.inSoftware) restsUntil = null; // Set once this frame has reached the screen.
      drawnAt = now;
    });
    return () => display.renderer.setAnimationLoop(null);
  }, []);

  const follow = () => {
    orbit.current!.following = true;
    canvas.current!.focus();
  };
  return (
    <div class="picture">
      <canvas ref={canvas} tabIndex={0} aria-label="The stage. Arrow keys move the camera." />
      <div ref={layer} class="tags" />
      {!drawable.value && <p class="empty">The picture needs WebGL 2, which this browser lacks.</p>}
      {!following.value && <button onClick={follow}>Reset the camera</button>}
    </div>
  );
}
