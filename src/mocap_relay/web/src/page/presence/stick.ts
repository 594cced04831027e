import { Vector2 } from "three";

/** A thumbstick on a touch screen. Its axes are from -1 to 1. */
export class Stick {
  right = 0;
  up = 0;

  constructor(
    private readonly pad: HTMLElement,
    signal: AbortSignal,
  ) {
    const follow = ({ pointerId, clientX, clientY }: PointerEvent) => {
      if (!pad.hasPointerCapture(pointerId)) return;
      const { x, y, width } = pad.getBoundingClientRect();
      const radius = width / 2;
      this.tilt(new Vector2(clientX - x - radius, y + radius - clientY).divideScalar(radius));
    };
    const begin = (event: PointerEvent) => {
      pad.setPointerCapture(event.pointerId);
      follow(event);
    };
    pad.addEventListener("pointerdown", begin, { signal });
    pad.addEventListener("pointermove", follow, { signal });
    pad.addEventListener("lostpointercapture", () => this.tilt(new Vector2()), { signal });
  }

  private tilt(way: Vector2): void {
    [this.right, this.up] = way.clampLength(0, 1).toArray();
    this.pad.style.setProperty("--tilt", `${70 * this.right}% ${-70 * this.up}%`);
  }
}
