/** Where a headset's own floor lies in the world, and how the sticks move it. */

import { Quaternion, Vector3 } from "three";

import type { Place } from "../../client";
import type { Frame } from "./frames";
import { about, headOf, UP, within, yawOf } from "./frames";

/** Metres a second. */
const SPEED = 1.6;
const SNAP = Math.PI / 6;
/** Of a stick's travel. It must come back before it turns again. */
const STICK = { dead: 0.15, turns: 0.7, centred: 0.3 };

/** Each `eyes` below is in the play area's own frame. */
export class PlayArea implements Frame {
  readonly position = new Vector3();
  readonly rotation = new Quaternion();
  private turned = false;

  toWorld({ position, rotation }: Frame): Frame {
    return within(this, position, rotation);
  }

  /** Puts the head over a place and facing its way, wherever in their room its owner stands. */
  goTo(place: Place, eyes: Frame): void {
    this.rotation.copy(about(UP, place.yaw - yawOf(eyes)));
    const head = headOf(eyes).position.setZ(0).applyQuaternion(this.rotation);
    this.position.fromArray(place.position).sub(head);
  }

  /** Along the gaze. Returns whether it moved. */
  walk(forward: number, left: number, eyes: Frame, seconds: number): boolean {
    const way = new Vector3(forward, left, 0).clampLength(0, 1);
    if (way.length() < STICK.dead) return false;
    way.applyAxisAngle(UP, yawOf(this.toWorld(eyes)));
    this.position.addScaledVector(way, SPEED * seconds);
    return true;
  }

  /** In steps and about the head, since a smooth turn makes people sick. */
  turn(left: number, eyes: Frame): void {
    if (Math.abs(left) < STICK.centred) this.turned = false;
    if (this.turned || Math.abs(left) < STICK.turns) return;
    this.turned = true;
    const pivot = headOf(this.toWorld(eyes)).position;
    const step = about(UP, Math.sign(left) * SNAP);
    this.position.sub(pivot).applyQuaternion(step).add(pivot);
    this.rotation.premultiply(step).normalize();
  }
}
