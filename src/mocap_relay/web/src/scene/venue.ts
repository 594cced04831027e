/** Everything that stands still: floor, hoop, house and lights. */

import type { Box3 } from "three";
import { DirectionalLight, Group, HemisphereLight, Sphere, Vector3 } from "three";

import type { Arena } from "../client";
import { BOARD, COURT } from "./fiba";
import { Floor } from "./floor";
import { Hoop } from "./hoop";
import { House, HOUSE_RADIUS } from "./house";

/** Where the court's light is brightest, along it from the ring. */
const COURT_CENTRE = -3.8;
/** The radius of the pool of light, against the house's. */
const POOL = 0.85;
const KEY_DIRECTION = new Vector3(0.4, -0.5, 0.77).normalize();
/** Metres. The shadowed region moves in steps, or shadows' edges would crawl. */
const SHADOW_STEP = 2;

export class Venue extends Group {
  readonly hoop = new Hoop();
  private readonly court = new Group();
  private readonly courtFloor = new Floor("court");
  private readonly stageFloor = new Floor("stage");
  private readonly house = new House();
  private readonly key = new DirectionalLight("#fff3e2", 2.7);

  constructor() {
    super();
    const sky = new HemisphereLight("#c9d8f5", "#a08a74", 1.35);
    sky.position.set(0, 0, 1);
    const rim = new DirectionalLight("#b5d0ff", 0.9);
    rim.position.set(-0.85, 0.3, 0.3);
    this.key.shadow.normalBias = 0.02;
    this.key.shadow.bias = -0.0004;
    this.key.shadow.radius = 2.5;
    this.key.shadow.intensity = 0.85;
    this.court.add(this.courtFloor, this.hoop);
    this.court.visible = false;
    this.add(this.court, this.stageFloor, this.house, sky, rim, this.key, this.key.target);
  }

  /** What a camera should keep in view besides the performers. */
  get sights(): Vector3[] {
    if (!this.hasCourt) return [];
    const top = BOARD.bottom + BOARD.height;
    const corners = [-0.5, 0.5].map(
      (side) => new Vector3(BOARD.x + 0.5, side * BOARD.width, top + 0.4),
    );
    return [...corners, new Vector3(COURT.endLine, 0, 0)].map((point) =>
      this.court.localToWorld(point),
    );
  }

  get yaw(): number {
    return this.hasCourt ? this.court.rotation.z : 0;
  }

  get hasCourt(): boolean {
    return this.court.visible;
  }

  /** Sets out the court, or a bare stage without one, large enough for all the `action`. */
  arrange(arena: Arena | null, action: Box3): void {
    this.court.visible = arena !== null;
    this.stageFloor.visible = arena === null;
    const centre = this.house.position.setScalar(0);
    if (arena) {
      this.court.position.fromArray(arena.position);
      this.court.rotation.z = arena.yaw;
      this.court.localToWorld(centre.setX(COURT_CENTRE));
    }
    const sphere = new Sphere(centre.clone(), 0);
    if (!action.isEmpty()) action.getBoundingSphere(sphere);
    // It resizes in leaps, so that the walls do not breathe as people walk about.
    const reach = sphere.center.distanceTo(centre) + sphere.radius;
    const needed = reach / (HOUSE_RADIUS * (arena ? 0.9 : 0.55));
    const { scale } = this.house;
    if (needed > scale.x || needed < scale.x / 2) scale.setScalar(Math.max(1, 1.25 * needed));
    const pool = POOL * HOUSE_RADIUS * scale.x;
    this.courtFloor.pool.set(COURT_CENTRE, 0, pool);
    this.stageFloor.pool.set(0, 0, pool);
    this.aimShadows(sphere);
  }

  /** The side of the shadow map in pixels; 0 turns shadows off. */
  setShadowSize(size: number): void {
    const { shadow } = this.key;
    this.key.castShadow = size > 0;
    if (size === 0 || size === shadow.mapSize.x) return;
    shadow.mapSize.setScalar(size);
    shadow.dispose();
    shadow.map = null;
  }

  private aimShadows({ center, radius }: Sphere): void {
    const reach = (Math.ceil(radius / SHADOW_STEP) + 2) * SHADOW_STEP;
    const target = this.key.target.position.copy(center).divideScalar(SHADOW_STEP).round();
    target.multiplyScalar(SHADOW_STEP);
    this.key.position.copy(target).addScaledVector(KEY_DIRECTION, 2 * reach);
    const { camera } = this.key.shadow;
    camera.right = camera.top = reach;
    camera.left = camera.bottom = -reach;
    camera.far = 4 * reach;
    camera.updateProjectionMatrix();
  }
}
