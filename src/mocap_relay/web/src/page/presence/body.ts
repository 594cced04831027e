import type { PerspectiveCamera } from "three";

import type { Client, Place, Reaction, Trackers } from "../../client";
import type { Stage } from "../../scene/stage";

/** A way of being in the world: at a desk, or in a headset. Times are the platform's. */
export interface Body {
  readonly firstPerson: boolean;
  /** Whether they are where they were seated. */
  readonly seated: boolean;
  goTo(place: Place): void;
  perform(reaction: Reaction): void;
  /** Called on a steady beat, whether or not anything is drawn. Gives what to send, if anything. */
  tick(now: number): Tracked | null;
  /** Called for each frame of the display. Gives the camera to draw with. */
  look(now: number, frame?: XRFrame): PerspectiveCamera;
  leave(now: number): void;
}

export interface Tracked {
  time: number;
  /** Of the head joint when standing, or 0 if it is unknown. */
  height: number;
  trackers: Trackers;
}

/** What a body may use and ask for. */
export interface Surroundings {
  client: Client;
  stage: Stage;
  tell(message: string): void;
  react(reaction: Reaction): void;
  toggleMicrophone(): void;
  leave(): void;
}
