/** Being in the world through WebXR. */

import type { WebGLRenderer } from "three";
import { BufferGeometry, Group, Line, LineBasicMaterial, PerspectiveCamera, Vector3 } from "three";

import type { Place, Trackers } from "../../client";
import { browser } from "../platform";
import type { Body, Surroundings, Tracked } from "./body";
import type { Controller } from "./controller";
import { frameOf, readController } from "./controller";
import type { Frame, Side } from "./frames";
import { FORWARD, headOf, SIDES, STANDING_HEIGHT, XR_AXES } from "./frames";
import { Grip } from "./grip";
import { PlayArea } from "./play-area";
import type { Sign } from "./sign";

/** Metres. Eyes lower than this, in a seat, are those of someone who really sits. */
const SEATED_EYES = 1.4;
const BEAM_LENGTH = 0.25;
/** Seconds. */
const LONGEST_STEP = 0.25;
const STALE = 0.2;

interface Hand {
  readonly grip: Grip;
  readonly beam: Line;
  controller: Controller | null;
  /** While it stretches what the other hand holds: how far apart the two were. */
  span: number | null;
}

/** Why there is no VR here, or null if there is. */
export async function whyNoHeadset(): Promise<string | null> {
  if (!isSecureContext) return "VR needs an https address, or localhost";
  if (!navigator.xr) return "this browser has no WebXR";
  const found = await navigator.xr.isSessionSupported("immersive-vr").catch(() => false);
  return found ? null : "no headset was found";
}

export class Headset implements Body {
  readonly firstPerson = true;
  seated = false;
  private readonly area = new PlayArea();
  /** The play area in WebXR's axes. three.js poses the camera inside it. */
  private readonly rig = new Group();
  private readonly camera = new PerspectiveCamera(70, 1, 0.05, 500);
  private readonly hands: Record<Side, Hand>;
  private place: Place | null = null;
  private arrived = false;
  private height = 0;
  private tracked: Tracked | null = null;
  private sentAt = -Infinity;
  private ended = false;

  /** Call it from a click. Rejects if the browser or its user declines. */
  static async start(renderer: WebGLRenderer, around: Surroundings, sign: Sign): Promise<Headset> {
    const session = await navigator.xr!.requestSession("immersive-vr", {
      requiredFeatures: ["local-floor"],
      optionalFeatures: ["hand-tracking"],
    });
    try {
      renderer.xr.enabled = true;
      renderer.xr.setReferenceSpaceType("local-floor");
      await renderer.xr.setSession(session);
    } catch (error) {
      void session.end();
      throw error;
    }
    return new Headset(session, renderer.xr.getReferenceSpace()!, around, sign);
  }

  private constructor(
    private readonly session: XRSession,
    private readonly space: XRReferenceSpace,
    private readonly around: Surroundings,
    sign: Sign,
  ) {
    const { client, stage, tell } = around;
    const hand = () => ({
      grip: new Grip(client, stage, tell),
      beam: beam(),
      controller: null,
      span: null,
    });
    this.hands = { left: hand(), right: hand() };
    stage.add(this.rig.add(this.camera.add(sign)), this.hands.left.beam, this.hands.right.beam);
    session.addEventListener("end", () => {
      const ours = this.ended;
      this.ended = true;
      if (!ours) around.leave();
    });
  }

  goTo(place: Place): void {
    [this.place, this.arrived, this.seated] = [place, false, place.seated];
  }

  /** Their own hands do it. */
  perform(): void {}

  tick(now: number): Tracked | null {
    for (const side of SIDES) this.hands[side].grip.tick(now);
    const { tracked } = this;
    if (!tracked) return null;
    // Frames stop behind the headset's own menu. The body waits there rather than leaving.
    const time = now - tracked.time > STALE ? now : tracked.time;
    if (time <= this.sentAt) return null;
    this.sentAt = time;
    return { ...tracked, time };
  }

  look(now: number, frame?: XRFrame): PerspectiveCamera {
    const eyes = frameOf(frame?.getViewerPose(this.space));
    if (frame && eyes) this.track(frame, eyes, now);
    this.rig.position.copy(this.area.position);
    this.rig.quaternion.copy(this.area.rotation).multiply(XR_AXES);
    this.rig.updateMatrixWorld(true);
    return this.camera;
  }

  leave(now: number): void {
    for (const { grip, beam } of Object.values(this.hands)) {
      grip.release(now);
      beam.removeFromParent();
    }
    this.rig.removeFromParent();
    const running = !this.ended;
    this.ended = true;
    if (running) void this.session.end();
  }

  private track(frame: XRFrame, eyes: Frame, now: number): void {
    const { area, hands, place } = this;
    if (place && !this.arrived) {
      area.goTo(place, eyes);
      // Otherwise the body node would take someone who sits for a child.
      if (place.seated && eyes.position.z < SEATED_EYES) this.height = STANDING_HEIGHT;
      this.arrived = true;
    }
    const before = { left: hands.left.controller, right: hands.right.controller };
    for (const side of SIDES) {
      hands[side].controller = readController(frame, this.space, side, !!before[side]?.gripping);
    }
    const { left, right } = { left: hands.left.controller, right: hands.right.controller };
    const elapsed = Math.min(now - (this.tracked?.time ?? now), LONGEST_STEP);
    if (left && area.walk(left.stick.forward, left.stick.left, eyes, elapsed)) this.seated = false;
    area.turn(right?.stick.left ?? 0, eyes);

    const trackers: Trackers = { head: headOf(area.toWorld(eyes)) };
    this.around.stage.highlighted = null;
    for (const side of SIDES) {
      const { controller } = hands[side];
      if (controller) trackers[`${side}_hand`] = area.toWorld(controller.wrist);
      this.handle(hands[side], hands[side === "left" ? "right" : "left"], !!before[side]?.gripping);
    }
    if (this.arrived) this.tracked = { time: now, height: this.height, trackers };

    if (right?.lower) this.around.react("applause");
    if (right?.upper && !before.right?.upper) this.toggleGroup();
    if (left?.lower && !before.left?.lower) this.around.toggleMicrophone();
    if (left?.upper && !before.left?.upper && place) this.goTo(place);
  }

  private handle(hand: Hand, other: Hand, wasGripping: boolean): void {
    const { controller, grip, beam } = hand;
    const now = browser.now();
    beam.visible = controller !== null && grip.name === null;
    if (!controller) {
      hand.span = null;
      return grip.release(now);
    }
    const fist = this.area.toWorld(controller.fist);
    const pointer = this.area.toWorld(controller.pointer);
    grip.follow(fist);
    const prop = grip.name ? null : (grip.touched(fist.position) ?? grip.pointedAt(pointer));
    beam.position.copy(pointer.position);
    beam.quaternion.copy(pointer.rotation);
    beam.scale.x = prop?.position.distanceTo(pointer.position) ?? BEAM_LENGTH;
    this.around.stage.highlighted ??= prop?.name ?? null;

    const span = other.controller?.fist.position.distanceTo(controller.fist.position) || null;
    if (!controller.gripping) {
      hand.span = null;
      grip.release(now);
    } else if (hand.span) {
      if (span) other.grip.scale(span / hand.span, now);
      hand.span = span;
    } else if (!wasGripping) {
      if (prop && !other.grip.carries(prop.name)) grip.take(prop, fist, now);
      else if (other.grip.name) hand.span = span;
    }
  }

  private toggleGroup(): void {
    const { left, right } = this.hands;
    if (!right.grip.name) return left.grip.toggleGroup();
    // A group has one hand on it.
    left.grip.release(browser.now());
    right.grip.toggleGroup();
  }
}

const BEAM = {
  geometry: new BufferGeometry().setFromPoints([new Vector3(), FORWARD]),
  material: new LineBasicMaterial({ color: 0xffffff, transparent: true, opacity: 0.5 }),
};

function beam(): Line {
  return Object.assign(new Line(BEAM.geometry, BEAM.material), { visible: false });
}
