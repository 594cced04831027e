/** The stage with its audience drawn in, for a camera that looks out from among the actors. */

import {
  CapsuleGeometry,
  InstancedMesh,
  Matrix4,
  MeshLambertMaterial,
  SphereGeometry,
  Vector3,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";

import type { World } from "../../client";
import type { Onlooker } from "../../client/reports";
import { asAudience } from "../../client/reports";
import type { Quality } from "../../scene/quality";
import type { Performer, StageOptions } from "../../scene/stage";
import { Stage } from "../../scene/stage";
import type { Seat } from "./seating";
import { fullestView, seat } from "./seating";

/** As many as the gateway lists. */
const MOST_SEATS = 200;
const TAG_HEIGHT = new Vector3(0, 0, 0.2);

export class HouseView extends Stage {
  /** Names of those on stage, as `performers` also has the audience for its name tags. */
  actors: string[] = [];
  private readonly busts = new InstancedMesh(
    bust(),
    new MeshLambertMaterial({ color: "#c9d6ee", emissive: "#39496b" }),
    MOST_SEATS,
  );
  private seats: Seat[] = [];
  private aim = new Vector3();
  private seatedFrom: unknown[] = [];

  constructor(options?: StageOptions) {
    super(options);
    this.busts.frustumCulled = false;
    this.add(this.busts);
  }

  override update(world: World, now: number, eye: Vector3, quality: Quality): void {
    super.update(world, now, eye, quality);
    const actors = this.performers.filter(({ audience }) => !audience);
    this.actors = actors.map(({ name }) => name).sort();
    const from = [world.facts.get("audience"), this.performers.length];
    if (from.some((each, i) => each !== this.seatedFrom[i])) this.reseat(world, actors);
    this.seatedFrom = from;
    for (const { head, audience } of this.performers) if (audience) this.sights.push(head);
    for (const performer of this.performers) performer.aim = this.aim;
    for (const { name, position, facing } of this.seats) {
      const top = position.clone().add(TAG_HEIGHT);
      const gaze = new Vector3(Math.cos(facing), Math.sin(facing), 0);
      this.performers.push({ name, top, head: position, gaze, audience: true, time: 0 });
      this.sights.push(position);
    }
  }

  private reseat(world: World, actors: Performer[]): void {
    const centre = actors
      .reduce((sum, { top }) => sum.add(top), new Vector3())
      .divideScalar(actors.length || 1)
      .setZ(0);
    // Someone who has a body is drawn already.
    const embodied = new Set(this.performers.map(({ name }) => name));
    const watching = houseOf(world).members.filter(({ name }) => !embodied.has(name));
    this.seats = seat(watching.slice(0, MOST_SEATS), centre);
    const guests = this.performers.filter(({ audience }) => audience);
    this.aim = fullestView(
      [...this.seats, ...guests.map(({ head }) => ({ position: head }))],
      centre,
    );
    const matrix = new Matrix4();
    this.seats.forEach(({ position, facing }, i) =>
      this.busts.setMatrixAt(i, matrix.makeRotationZ(facing).setPosition(position)),
    );
    this.busts.count = this.seats.length;
    this.busts.instanceMatrix.needsUpdate = true;
  }
}

/** The connected clients, less the crew: control rooms, monitors and suits have no camera. */
export function houseOf(world: World): { count: number; members: Onlooker[] } {
  const { count, members } = asAudience(world.facts.get("audience")) ?? { count: 0, members: [] };
  const watching = members.filter(({ role, view }) => view || role === "spectator");
  return { count: count - (members.length - watching.length), members: watching };
}

/** A head at the origin, over shoulders that face +x. */
function bust() {
  const head = new SphereGeometry(0.125, 12, 8).scale(1, 0.9, 1.15);
  const shoulders = new CapsuleGeometry(0.17, 0.25, 4, 10).rotateX(Math.PI / 2).scale(0.8, 1.5, 1);
  return mergeGeometries([head, shoulders.translate(0, 0, -0.45)]);
}
