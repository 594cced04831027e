/** Everything that stands still: floors, hoop, ring, goal, house and lights. */

import type { Box3, Object3D } from "three";
import { DirectionalLight, Group, HemisphereLight, Sphere, Vector3 } from "three";

import type { Arena, Triple } from "../client";
import { BOARD, COURT, RING } from "./fiba";
import type { Markings } from "./floor";
import { Floor } from "./floor";
import { Goal, GOAL } from "./goal";
import { Hoop } from "./hoop";
import { House, HOUSE_RADIUS } from "./house";
import { BoxingRing, ROPES } from "./ring";

/** The radius of the pool of light, against the house's. */
const POOL = 0.85;
const KEY_DIRECTION = new Vector3(0.4, -0.5, 0.77).normalize();
/** Metres. The shadowed region moves in steps, or shadows' edges would crawl. */
const SHADOW_STEP = 2;
/** Metres between two floors, so that they do not flicker through each other. */
const CLEARANCE = 0.01;

interface Plan {
  markings: Markings;
  /** Where the light is brightest, along the arena's x. */
  centre: number;
  /** What a camera should keep in view, and what a player aims at. */
  sights: Triple[];
  target?: Triple;
}

const bothSides = (x: number, y: number, z: number): Triple[] => [
  [x, y, z],
  [x, -y, z],
];

/** Each in its arena's frame. The first that a show has gives the floor and the camera's angle. */
const PLANS = {
  basketball: {
    markings: "court",
    centre: -3.8,
    sights: [
      ...bothSides(BOARD.x + 0.5, BOARD.width / 2, BOARD.bottom + BOARD.height + 0.4),
      [COURT.endLine, 0, 0],
    ],
    target: [0, 0, RING.height],
  },
  football: {
    markings: "pitch",
    centre: -6,
    sights: [...bothSides(0, GOAL.halfWidth, 0), ...bothSides(0, GOAL.halfWidth, GOAL.height)],
    target: [0, 0, GOAL.height / 2],
  },
  boxing: {
    markings: "stage",
    centre: 0,
    sights: [...bothSides(0.7 * ROPES.half, 0, 0), ...bothSides(-0.7 * ROPES.half, 0, 0)],
  },
} satisfies Record<string, Plan>;

class Ground extends Group {
  readonly floor: Floor;

  constructor(
    readonly sport: keyof typeof PLANS | "stage",
    readonly plan: Plan,
    ...furniture: Object3D[]
  ) {
    super();
    this.floor = new Floor(plan.markings);
    this.add(this.floor, ...furniture);
  }

  inWorld(point: Triple): Vector3 {
    return this.localToWorld(new Vector3(...point));
  }
}

export class Venue extends Group {
  readonly hoop = new Hoop();
  readonly goal = new Goal();
  private readonly bareStage = new Ground("stage", { markings: "stage", centre: 0, sights: [] });
  private readonly grounds = [
    new Ground("basketball", PLANS.basketball, this.hoop),
    new Ground("football", PLANS.football, this.goal),
    new Ground("boxing", PLANS.boxing, new BoxingRing()),
  ];
  /** The one that gives the floor. */
  main = this.bareStage;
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
    for (const ground of this.grounds) ground.visible = false;
    this.add(...this.grounds, this.bareStage, this.house, sky, rim, this.key, this.key.target);
  }

  /** What a camera should keep in view besides the performers. */
  get sights(): Vector3[] {
    return this.grounds
      .filter((ground) => ground.visible)
      .flatMap((ground) => ground.plan.sights.map((point) => ground.inWorld(point)));
  }

  /** What that game's players aim at, if it stands still. */
  target(game: string): Vector3 | undefined {
    const ground = this.grounds.find(({ sport, visible }) => visible && sport === game);
    return ground?.plan.target && ground.inWorld(ground.plan.target);
  }

  /**
   * Sets out each game's arena, or a bare stage, in a house large enough for all the `action`.
   * A glTF stage, whose lowest point is `setBottom`, takes the place of the house.
   */
  arrange(
    arenaOf: (game: string) => Arena | null,
    action: Box3,
    setBottom: number | null = null,
  ): void {
    for (const ground of this.grounds) {
      const arena = arenaOf(ground.sport);
      ground.visible = arena !== null;
      if (!arena) continue;
      ground.position.fromArray(arena.position);
      ground.rotation.z = arena.yaw;
    }
    const main = (this.main = this.grounds.find(({ visible }) => visible) ?? this.bareStage);
    this.bareStage.visible = main === this.bareStage;
    for (const ground of this.grounds) ground.floor.visible = ground === main;
    this.house.visible = setBottom === null;
    // A game's markings lie on the set's own floor, and the bare one under all of it.
    const beside = main === this.bareStage ? Math.min(0, setBottom ?? 0) - CLEARANCE : CLEARANCE;
    main.floor.position.z = setBottom === null ? 0 : beside;

    const { centre: along, markings } = main.plan;
    const centre = this.house.position.copy(main.inWorld([along, 0, 0]));
    const sphere = new Sphere(centre.clone(), 0);
    if (!action.isEmpty()) action.getBoundingSphere(sphere);
    // It resizes in leaps, so that the walls do not breathe as people walk about.
    const reach = sphere.center.distanceTo(centre) + sphere.radius;
    const needed = reach / (HOUSE_RADIUS * (markings === "court" ? 0.9 : 0.55));
    const { scale } = this.house;
    if (needed > scale.x || needed < scale.x / 2) scale.setScalar(Math.max(1, 1.25 * needed));
    main.floor.pool.set(along, 0, POOL * HOUSE_RADIUS * scale.x);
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
