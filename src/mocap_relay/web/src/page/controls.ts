/** The buttons and keys for the camera and the replay. */

import type { Stage } from "../scene/stage";
import type { OrbitCamera } from "./camera";
import { byId, setText } from "./dom";

export class Controls {
  constructor(
    page: URL,
    canvas: HTMLElement,
    private readonly camera: OrbitCamera,
    private readonly stage: Stage,
  ) {
    // Someone in a suit cannot reach the keyboard, so the address can ask for both.
    camera.behind = page.searchParams.get("behind");
    stage.replay.automatic = page.searchParams.get("replay") === "auto";

    const follow = () => (camera.following = true);
    const keys = new Map([
      ["b", () => ([camera.behind, camera.following] = [this.nextPlayer, true])],
      ["r", () => stage.replay.toggle()],
    ] as [string, () => void][]);
    canvas.addEventListener("dblclick", follow);
    byId("reframe").addEventListener("click", follow);
    byId("behind").addEventListener("click", keys.get("b")!);
    byId("replay").addEventListener("click", keys.get("r")!);
    addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
      if (!(ctrlKey || metaKey || altKey)) keys.get(key.toLowerCase())?.();
    });
  }

  update(): void {
    const { camera, nextPlayer } = this;
    const { available, playing } = this.stage.replay;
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
