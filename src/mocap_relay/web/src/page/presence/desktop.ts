/** Being in the world with keys and a pointer, or two thumbs. */

import { MathUtils, PerspectiveCamera, Quaternion, Vector2, Vector3 } from "three";

import type { Place, Reaction } from "../../client";
import { byId } from "../dom";
import { isShortcut } from "../keys";
import { browser } from "../platform";
import type { Body, Surroundings, Tracked } from "./body";
import type { Frame } from "./frames";
import { FORWARD, STANDING_HEIGHT, within, XR_AXES } from "./frames";
import { Grip } from "./grip";
import { Stick } from "./stick";
import type { ThreePoints } from "./walker";
import { Walker } from "./walker";

const FOV = { wide: 60, tall: 80 };
/** Metres from the eyes, in the third person: over the right shoulder. */
const BOOM = new Vector3(-2.6, -0.45, 0.15);
const LOWEST_CAMERA = 0.15;
/** Seconds. */
const TRAIL_HALF_LIFE = 0.2;
/** Radians a second, and for a drag of the window's height. */
const TURN = { keys: 2, drag: 2.4 };
const WHEEL_PIXELS_TO_DOUBLE = 600;
const PIXELS_A_LINE = 33;
const THROW = { speed: 6, seconds: 0.2 };

export class Desktop implements Body {
  firstPerson = true;
  private readonly camera = new PerspectiveCamera(FOV.wide, 1, 0.08, 500);
  private readonly walker = new Walker();
  private readonly grip: Grip;
  private readonly stick: Stick;
  private readonly listening = new AbortController();
  /** By their place on the keyboard, so that WASD is a cluster in any layout. */
  private readonly pressed = new Set<string>();
  /** From -1 to 1 across the canvas, and up it. */
  private pointer: Vector2 | null = null;
  private drag: { id: number; x: number; y: number } | null = null;
  private throwEndsAt: number | null = null;
  /** From where they are to where their body is drawn, which is a round trip behind. */
  private readonly trail = new Vector3();
  private steppedAt = browser.now();

  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly around: Surroundings,
  ) {
    this.grip = new Grip(around.client, around.stage, around.tell);
    const { signal } = this.listening;
    this.stick = new Stick(byId("stick"), signal);
    addEventListener("keydown", (event) => this.press(event), { signal });
    addEventListener("keyup", ({ code }) => this.pressed.delete(code), { signal });
    // A key that comes up in another window is never reported.
    addEventListener("blur", () => this.pressed.clear(), { signal });
    canvas.addEventListener("pointerdown", (event) => this.startDrag(event), { signal });
    canvas.addEventListener("pointermove", (event) => this.movePointer(event), { signal });
    canvas.addEventListener("lostpointercapture", (event) => this.endDrag(event), { signal });
    canvas.addEventListener("wheel", (event) => this.scroll(event), { signal, passive: false });
  }

  get seated(): boolean {
    return this.walker.seat !== null;
  }

  goTo(place: Place): void {
    this.grip.release(browser.now());
    this.walker.goTo(place);
  }

  perform(reaction: Reaction): void {
    this.walker.perform(reaction);
  }

  tick(now: number): Tracked {
    const trackers = this.advance(now);
    this.grip.tick(now);
    if (this.throwEndsAt !== null && now >= this.throwEndsAt) {
      this.grip.release(now);
      this.throwEndsAt = null;
    }
    return { time: now, height: STANDING_HEIGHT, trackers };
  }

  look(now: number): PerspectiveCamera {
    this.advance(now);
    const { camera, canvas, grip, view } = this;
    camera.position.copy(view.position);
    camera.quaternion.copy(view.rotation).multiply(XR_AXES);
    camera.aspect = canvas.clientWidth / Math.max(1, canvas.clientHeight);
    camera.fov = camera.aspect < 1 ? FOV.tall : FOV.wide;
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
    const pointed =
      grip.name ?? (this.pointer && !this.drag ? grip.pointedAt(this.ray)?.name : null);
    this.around.stage.highlighted = pointed ?? null;
    canvas.classList.toggle("pointing", !!pointed);
    return camera;
  }

  leave(now: number): void {
    this.listening.abort();
    this.grip.release(now);
    this.canvas.classList.remove("pointing");
  }

  private advance(now: number): ThreePoints {
    const { walker, grip, stick, pressed } = this;
    const elapsed = Math.max(0, now - this.steppedAt);
    this.steppedAt = now;
    const axis = (more: string, less: string) => +pressed.has(more) - +pressed.has(less);
    walker.look(axis("ArrowLeft", "ArrowRight") * TURN.keys * elapsed, 0);
    walker.reach = grip.place?.position ?? null;
    const intent = {
      forward: axis("KeyW", "KeyS") + axis("ArrowUp", "ArrowDown") + stick.up,
      left: axis("KeyA", "KeyD") - stick.right,
      run: pressed.has("ShiftLeft") || pressed.has("ShiftRight"),
    };
    const trackers = walker.step(intent, elapsed);
    const { performers, self } = this.around.stage;
    const drawn = performers.find(({ name }) => name === self)?.head ?? trackers.head.position;
    const behind = drawn.clone().sub(trackers.head.position).setZ(0);
    this.trail.lerp(behind, 1 - 0.5 ** (elapsed / TRAIL_HALF_LIFE));
    if (this.throwEndsAt !== null) grip.push(THROW.speed * elapsed);
    grip.follow(this.ray);
    return trackers;
  }

  private get view(): Frame {
    const { eyes } = this.walker;
    if (this.firstPerson) return eyes;
    const view = within(eyes, BOOM);
    view.position.add(this.trail);
    view.position.z = Math.max(view.position.z, this.walker.position.z + LOWEST_CAMERA);
    return view;
  }

  /** From the camera through the pointer. */
  private get ray(): Frame {
    const { x, y } = this.pointer ?? new Vector2();
    const slope = Math.tan(MathUtils.degToRad(this.camera.fov) / 2);
    const way = new Vector3(1, -x * slope * this.camera.aspect, y * slope).normalize();
    return within(this.view, new Vector3(), new Quaternion().setFromUnitVectors(FORWARD, way));
  }

  private press(event: KeyboardEvent): void {
    if (!isShortcut(event)) return this.pressed.clear();
    this.pressed.add(event.code);
    if (event.repeat) return;
    if (event.code === "KeyG") this.grip.toggleGroup();
    if (event.code === "KeyF" && this.grip.name) this.throwEndsAt = browser.now() + THROW.seconds;
  }

  private startDrag(event: PointerEvent): void {
    if (this.drag) return;
    this.movePointer(event);
    this.canvas.setPointerCapture(event.pointerId);
    this.drag = { id: event.pointerId, x: event.clientX, y: event.clientY };
    const prop = event.button === 0 ? this.grip.pointedAt(this.ray) : null;
    if (prop) this.grip.take(prop, this.ray, browser.now());
  }

  private movePointer({ pointerId, clientX: x, clientY: y }: PointerEvent): void {
    const { drag } = this;
    if (drag && drag.id !== pointerId) return;
    const { clientWidth: width, clientHeight: height } = this.canvas;
    this.pointer = new Vector2((2 * x) / width - 1, 1 - (2 * y) / height);
    if (!drag) return;
    const turn = TURN.drag / height;
    if (!this.grip.name) this.walker.look((drag.x - x) * turn, (drag.y - y) * turn);
    Object.assign(drag, { x, y });
  }

  private endDrag({ pointerId }: PointerEvent): void {
    if (this.drag?.id !== pointerId) return;
    this.drag = null;
    if (this.throwEndsAt !== null) return;
    const now = browser.now();
    this.advance(now);
    this.grip.release(now);
  }

  private scroll(event: WheelEvent): void {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : PIXELS_A_LINE);
    this.grip.scale(2 ** (-pixels / WHEEL_PIXELS_TO_DOUBLE), browser.now());
  }
}
