/** The buttons and keys for the camera and the replay. */

import type { Stage } from "../scene/stage";
import type { OrbitCamera } from "./camera";
import { byId, setText } from "./dom";
import { onKeys } from "./keys";

export class Controls {
  private readonly replaysShots: boolean;

  constructor(
    page: URL,
    canvas: HTMLElement,
    private readonly camera: OrbitCamera,
    private readonly stage: Stage,
  ) {
    // Someone in a suit cannot reach the keyboard, so the address can ask for both.
    camera.behind = page.searchParams.get("behind");
    this.replaysShots = page.searchParams.get("replay") === "auto";

    const follow = () => (camera.following = true);
    const keys = {
      b: () => ([camera.behind, camera.following] = [this.nextPlayer, true]),
      r: () => stage.replay.toggle(),
    };
    canvas.addEventListener("dblclick", follow);
    byId("reframe").addEventListener("click", follow);
    byId("behind").addEventListener("click", keys.b);
    byId("replay").addEventListener("click", keys.r);
    onKeys(keys, () => camera.enabled);
  }

  update(): void {
    const { camera, nextPlayer } = this;
    const { replay } = this.stage;
    // Someone who has entered must see the world as it is now.
    replay.automatic = this.replaysShots && camera.enabled;
    if (replay.playing && !camera.enabled) replay.toggle();
    const { available, playing } = replay;
    byId("reframe").hidden = camera.following;
    byId("behind").hidden = nextPlayer === null && camera.behind === null;
    setText(byId("behind"), nextPlayer === null ? "Whole stage" : `Behind ${nextPlayer}`);
    byId("replay").hidden = !available;
    setText(byId("replay"), playing ? "Back to live" : "Replay the shot");
    byId("replaying").hidden = !playing;
  }

  /** Each player in turn, and then nobody. */
  private get nextPlayer(): string | null {
    const players = this.stage.performers.flatMap(({ name, aim }) => (aim ? [name] : [])).sort();
    return players[players.indexOf(this.camera.behind ?? "") + 1] ?? null;
  }
}
