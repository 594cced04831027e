/** An orbit camera that keeps the action framed until the spectator takes over. */

import type { Camera } from "three";
import { MathUtils, PerspectiveCamera, Vector3 } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

import type { Interest, Triple } from "../client";
import { frame } from "../scene/framing";
import type { Stage } from "../scene/stage";

/** Degrees from the arena's +x, and above the floor. A tall screen looks more along the court. */
const ANGLES = {
  basketball: { wide: -118, tall: -158, elevation: 11 },
  football: { wide: -152, tall: -172, elevation: 10 },
  boxing: { wide: -102, tall: -115, elevation: 23 },
  stage: { wide: -25, tall: -25, elevation: 10 },
};
const FOV = { wide: 38, tall: 58, behind: 58 };
/** Metres from a player's head: over the right shoulder, so that the target is not hidden. */
const BEHIND = { back: 3.7, right: 1, up: 0.35, halfLife: 0.3 };
const EMPTY_STAGE = [new Vector3(0, -3, 0), new Vector3(0, 3, 2.5)];
const NEAREST_FRAMING = 5;
/** Half-lives in seconds: it backs off promptly for someone leaving the picture, and closes in lazily. */
const EASING = { out: 0.5, in: 2.5, pan: 1.2, turn: 0.25 };
/** Seconds after the first sight of anything in which it cuts to the framing, as the cast arrives. */
const SETTLING = 1;

export class OrbitCamera extends PerspectiveCamera {
  /** Whether it is framing the action by itself. */
  following = true;
  /** The player behind whom it stands while it follows, if any. */
  behind: string | null = null;
  private readonly controls: OrbitControls;
  private settling = SETTLING;

  constructor(surface: HTMLElement) {
    super(FOV.wide, 1, 0.1, 500);
    this.up.set(0, 0, 1);
    this.position.set(1, 0, 0);
    this.controls = new OrbitControls(this, surface);
    this.controls.minDistance = 0.8;
    this.controls.maxDistance = 200;
    this.controls.maxPolarAngle = MathUtils.degToRad(89);
    this.controls.screenSpacePanning = false;
    this.controls.listenToKeyEvents(surface);
    this.controls.addEventListener("start", () => (this.following = false));
    surface.addEventListener("keydown", ({ key }) => {
      if (this.enabled && key.startsWith("Arrow")) this.following = false;
    });
  }

  /** Whether the pointer and the keys move it. */
  get enabled(): boolean {
    return this.controls.enabled;
  }

  set enabled(enabled: boolean) {
    this.controls.enabled = enabled;
  }

  resize(width: number, height: number): void {
    this.aspect = width / height;
    this.zoomTo(this.usualFov);
  }

  update(stage: Stage, elapsed: number): void {
    const player = stage.performers.find(({ name }) => name === this.behind);
    if (this.following) {
      if (player?.aim) this.standBehind(player.top, player.aim, elapsed);
      else this.follow(stage, elapsed);
    }
    this.controls.update();
    this.updateMatrixWorld();
  }

  private get usualFov(): number {
    return this.aspect < 1 ? FOV.tall : FOV.wide;
  }

  private zoomTo(fov: number): void {
    this.fov = fov;
    this.updateProjectionMatrix();
  }

  private standBehind(head: Vector3, aim: Vector3, elapsed: number): void {
    const ahead = aim.clone().sub(head).setZ(0).normalize();
    const place = head
      .clone()
      .addScaledVector(ahead, -BEHIND.back)
      .addScaledVector(ahead.clone().cross(this.up), BEHIND.right)
      .addScaledVector(this.up, BEHIND.up);
    const share = 1 - 0.5 ** (elapsed / BEHIND.halfLife);
    this.position.lerp(place, share);
    // Just below the camera, which keeps both the player's feet and a high arc in the picture.
    this.controls.target.lerp(aim.clone().setZ(Math.min(aim.z, place.z - 0.45)), share);
    this.zoomTo(MathUtils.lerp(this.fov, FOV.behind, share));
  }

  private follow({ venue, sights, performers }: Stage, elapsed: number): void {
    this.zoomTo(MathUtils.lerp(this.fov, this.usualFov, 1 - 0.5 ** (elapsed / EASING.turn)));
    const angles = ANGLES[venue.main.sport];
    const azimuth =
      venue.main.rotation.z + MathUtils.degToRad(this.aspect < 1 ? angles.tall : angles.wide);
    // A crowd hides itself unless it is seen from higher up.
    const elevation = MathUtils.degToRad(angles.elevation + Math.min(18, performers.length / 3));
    const side = new Vector3(Math.cos(azimuth), Math.sin(azimuth), Math.tan(elevation)).normalize();
    const wanted = frame(sights.length ? sights : EMPTY_STAGE, side, this.fov, this.aspect);
    wanted.distance = Math.max(wanted.distance, NEAREST_FRAMING);

    const share = (halfLife: number) => (this.settling > 0 ? 1 : 1 - 0.5 ** (elapsed / halfLife));
    const { target } = this.controls;
    const back = this.position.clone().sub(target);
    const zoom = share(wanted.distance > back.length() ? EASING.out : EASING.in);
    const distance = MathUtils.lerp(back.length(), wanted.distance, zoom);
    back.normalize().lerp(side, share(EASING.turn)).setLength(distance);
    target.lerp(wanted.target, share(EASING.pan));
    this.position.addVectors(target, back);
    if (performers.length) this.settling -= Math.min(elapsed, SETTLING / 4);
  }
}

/** Rounded, so that a camera that is nearly still sends nothing. */
export function viewOf(camera: Camera): Interest["view"] {
  const rounded = (vector: Vector3, steps: number) =>
    vector.toArray().map((value) => Math.round(value * steps) / steps) as Triple;
  return {
    position: rounded(camera.getWorldPosition(new Vector3()), 2),
    direction: rounded(camera.getWorldDirection(new Vector3()), 10),
  };
}
