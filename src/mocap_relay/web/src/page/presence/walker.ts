/**
 * A person without trackers: keys in, a head and two hands out. The body node times its steps by
 * the head's bob and the arms' swing; without them the stride is short and the trunk stiff.
 */

import { MathUtils, Quaternion, Vector3 } from "three";

import type { Place, Reaction } from "../../client";
import type { Frame, Side } from "./frames";
import { about, EYES_TO_HEAD, FORWARD, LEFT, SIGN, STANDING_HEIGHT, UP, within } from "./frames";

/** Metres a second. People go slower sideways and backward. */
const SPEED = { walk: 1.4, run: 3, sideways: 0.6, backward: 0.7 };
/** Seconds. */
const HALF_LIFE = { speed: 0.12, turn: 0.15, sit: 0.16, arm: 0.08 };
/** Steps a second, at rest and for each metre a second. */
const CADENCE = { least: 1.1, gain: 0.55 };
/** Metres, walking and running. */
const GAIT = {
  dip: [0.03, 0.06],
  bob: [0.02, 0.04],
  sway: [0.022, 0.012],
  lean: [0.02, 0.08],
  swing: [0.2, 0.17],
};
/** The head ends `ahead` of the seat, which puts the hips on it. */
const SEATED = { drop: 0.43, back: 0.3, ahead: 0.14, mostTurn: 1.4 };
const MOST_PITCH = 1.3;
const ARM_LENGTH = 0.5;
const SHOULDER = new Vector3(0, -0.18, -0.16);
const GESTURE_SECONDS = 1.6;
const CLAPS_A_SECOND = 3;
/** A longer step is a stall of the page, in which nobody was steering. */
const LONGEST_STEP = 0.5;

/** What the keys ask for. `forward` and `left` are from -1 to 1. */
export interface Intent {
  forward: number;
  left: number;
  run: boolean;
}

export type ThreePoints = Record<"head" | "left_hand" | "right_hand", Frame>;

export class Walker {
  /** On the floor, under the head when standing. */
  readonly position = new Vector3();
  /** Of the gaze, in radians. Pitch is upward. */
  yaw = 0;
  pitch = 0;
  /** Where the right hand should point, if anywhere. */
  reach: Vector3 | null = null;
  seat: Place | null = null;
  private facing = 0;
  private readonly velocity = new Vector3();
  /** Radians. The left heel lands at 0, and the right at π. */
  private phase = 0;
  /** From 0, standing, to 1. */
  private sitting = 0;
  private gesture: { name: Reaction; age: number } | null = null;
  private readonly raised = { left: new RaisedArm(), right: new RaisedArm() };

  /** Without the bob, which would make the viewer seasick. */
  get eyes(): Frame {
    const { position } = this.trunk;
    const ahead = EYES_TO_HEAD.clone().negate().applyAxisAngle(UP, this.yaw);
    return { position: position.add(ahead), rotation: this.gaze(1) };
  }

  goTo(place: Place): void {
    this.yaw = this.facing = place.yaw;
    this.pitch = this.sitting = 0;
    this.velocity.set(0, 0, 0);
    this.seat = place.seated ? place : null;
    // Sitting down backward from in front of the seat leaves the feet ahead of the knees.
    const ahead = new Vector3(place.seated ? SEATED.back + SEATED.ahead : 0, 0, 0);
    this.position.fromArray(place.position).add(ahead.applyAxisAngle(UP, place.yaw));
  }

  look(left: number, up: number): void {
    this.yaw += left;
    this.pitch = MathUtils.clamp(this.pitch + up, -MOST_PITCH, MOST_PITCH);
  }

  perform(name: Reaction): void {
    if (this.gesture?.name === name) this.gesture.age %= 1 / CLAPS_A_SECOND;
    else this.gesture = { name, age: 0 };
  }

  step(intent: Intent, seconds: number): ThreePoints {
    const elapsed = Math.min(seconds, LONGEST_STEP);
    const share = (halfLife: number) => 1 - 0.5 ** (elapsed / halfLife);
    if (intent.forward || intent.left) this.seat = null;
    this.sitting += ((this.seat ? 1 : 0) - this.sitting) * share(HALF_LIFE.sit);
    if (!this.seat) this.facing += turnBetween(this.facing, this.yaw) * share(HALF_LIFE.turn);
    this.velocity.lerp(this.wantedVelocity(intent), share(HALF_LIFE.speed));
    this.position.addScaledVector(this.velocity, elapsed);
    this.phase += Math.PI * (CADENCE.least + CADENCE.gain * this.velocity.length()) * elapsed;
    if (this.gesture && (this.gesture.age += elapsed) > GESTURE_SECONDS) this.gesture = null;

    const lift = -this.amount("dip") - this.amount("bob") * Math.cos(2 * this.phase);
    const sway = this.amount("sway") * Math.sin(this.phase);
    const trunk = within(this.trunk, new Vector3(0, sway, lift));
    const hand = (side: Side) => {
      const arm = this.raised[side].blend(
        this.hanging(side),
        this.lifted(side),
        share(HALF_LIFE.arm),
      );
      return within(trunk, arm.position, arm.rotation);
    };
    const { position } = within(trunk, new Vector3(this.amount("lean"), 0, 0));
    // The eyes do part of any look up or down.
    const head = { position, rotation: this.gaze(0.6, SEATED.mostTurn) };
    return { head, left_hand: hand("left"), right_hand: hand("right") };
  }

  /** At the head joint, facing as the chest does. */
  private get trunk(): Frame {
    const { sitting } = this;
    const floor = { position: this.position, rotation: about(UP, this.facing) };
    return within(
      floor,
      new Vector3(-SEATED.back * sitting, 0, STANDING_HEIGHT - SEATED.drop * sitting),
    );
  }

  private gaze(pitchShare: number, mostTurn = Math.PI): Quaternion {
    const turn = MathUtils.clamp(turnBetween(this.facing, this.yaw), -mostTurn, mostTurn);
    return about(UP, this.facing + turn).multiply(about(LEFT, -this.pitch * pitchShare));
  }

  private wantedVelocity({ forward, left, run }: Intent): Vector3 {
    const wish = new Vector3(forward, left, 0).clampLength(0, 1);
    wish.x *= forward < 0 ? SPEED.backward : 1;
    wish.y *= SPEED.sideways;
    const speed = (run && forward > 0 ? SPEED.run : SPEED.walk) * (1 - this.sitting);
    return wish.multiplyScalar(speed).applyAxisAngle(UP, this.yaw);
  }

  private get running(): number {
    return MathUtils.smoothstep(this.velocity.length(), SPEED.walk, SPEED.run);
  }

  private amount(what: keyof typeof GAIT): number {
    const [walking, running] = GAIT[what];
    const pace = Math.min(1, this.velocity.length() / SPEED.walk);
    return pace * MathUtils.lerp(walking, running, this.running);
  }

  /** A wrist, as seen from the trunk: swinging against the legs, or resting on a thigh. */
  private hanging(side: Side): Frame {
    const sign = SIGN[side];
    const { running, sitting } = this;
    const swing = -sign * this.amount("swing") * Math.cos(this.phase);
    const position = new Vector3(0.03 + swing, 0.23 * sign, -0.68 + 1.1 * Math.max(swing, 0) ** 2)
      .lerp(new Vector3(0.18 + swing, 0.2 * sign, -0.43 + 0.5 * swing), running)
      .lerp(new Vector3(0.25, 0.15 * sign, -0.53), sitting);
    const raise = 0.15 + 2.5 * swing + 1.3 * running;
    return { position, rotation: wrist(side, raise).slerp(wrist(side, 1.4, 1.4), sitting) };
  }

  private lifted(side: Side): Frame | null {
    const sign = SIGN[side];
    if (side === "right" && this.reach) {
      const { position, rotation } = this.trunk;
      const arm = this.reach.clone().sub(position).applyQuaternion(rotation.invert()).sub(SHOULDER);
      arm.setX(Math.max(arm.x, 0.1)).clampLength(0, ARM_LENGTH);
      const raise = Math.atan2(arm.x, -arm.z);
      return { position: arm.add(SHOULDER), rotation: wrist(side, raise) };
    }
    const beat = Math.abs(Math.sin(Math.PI * CLAPS_A_SECOND * (this.gesture?.age ?? 0)));
    if (this.gesture?.name === "applause") {
      return {
        position: new Vector3(0.27, sign * (0.03 + 0.11 * beat), -0.3),
        rotation: wrist(side, 2.2),
      };
    }
    if (this.gesture?.name === "cheer") {
      return {
        position: new Vector3(0.12, sign * 0.3, 0.24 + 0.08 * beat),
        rotation: wrist(side, 3),
      };
    }
    return null;
  }
}

/** Eases a hand to where it has been lifted, and back to its swing. */
class RaisedArm {
  private weight = 0;
  private target: Frame | null = null;

  blend(hanging: Frame, lifted: Frame | null, share: number): Frame {
    this.weight += ((lifted ? 1 : 0) - this.weight) * share;
    const target = (this.target = lifted ?? this.target) ?? hanging;
    return {
      position: hanging.position.lerp(target.position, this.weight),
      rotation: hanging.rotation.slerp(target.rotation, this.weight),
    };
  }
}

/** A hand that hangs with its palm inward, `raise`d forward and rolled `palmDown`, in radians. */
function wrist(side: Side, raise: number, palmDown = 0): Quaternion {
  return about(LEFT, -raise)
    .multiply(about(UP, -SIGN[side] * palmDown))
    .multiply(about(FORWARD, (-SIGN[side] * Math.PI) / 2));
}

function turnBetween(from: number, to: number): number {
  return MathUtils.euclideanModulo(to - from + Math.PI, 2 * Math.PI) - Math.PI;
}
