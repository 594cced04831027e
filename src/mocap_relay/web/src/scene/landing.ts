/** Where a shot comes down: a halo, with a plumb line to the floor that shows its depth. */

import { Color, Group, Mesh, MeshBasicMaterial, RingGeometry, TorusGeometry } from "three";

import type { Triple } from "../client";
import { rod } from "./shapes";

const RADIUS = 0.12;
const COLOURS = { flying: "#ffffff", scored: "#4fd88a", missed: "#ff5c7c" };
/** Seconds for which it stays after the release or the call, and fades at the end of that. */
const STAY = { flying: 8, called: 2.5, fade: 0.5 };

export class LandingMarker extends Group {
  private readonly look = new MeshBasicMaterial({ transparent: true, toneMapped: false });
  private readonly faint = this.look.clone();
  private readonly halo = new Mesh(new TorusGeometry(RADIUS, 0.016, 8, 32), this.look);
  private readonly plumb = new Mesh(rod([0, 0, 0], [0, 0, 1], 0.007), this.faint);
  private until = -Infinity;

  constructor() {
    super();
    const spot = new RingGeometry(RADIUS, 2 * RADIUS, 32).translate(0, 0, 0.01);
    this.add(this.halo, this.plumb, new Mesh(spot, this.look));
  }

  place([x, y, z]: Triple, now: number): void {
    this.position.set(x, y, 0);
    this.halo.position.z = this.plumb.scale.z = Math.max(z, 0.01);
    this.look.color = this.faint.color = new Color(COLOURS.flying);
    this.until = now + STAY.flying;
  }

  call(scored: boolean, now: number): void {
    this.look.color.set(scored ? COLOURS.scored : COLOURS.missed);
    if (now < this.until) this.until = now + STAY.called;
  }

  update(now: number): void {
    this.visible = now < this.until;
    this.look.opacity = 0.9 * Math.min(1, (this.until - now) / STAY.fade);
    this.faint.opacity = 0.4 * this.look.opacity;
  }
}
