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
  private seatedFrom: unknown = null;

  constructor() {
    super();
    this.busts.frustumCulled = false;
    this.add(this.busts);
  }

  override update(world: World, now: number, eye: Vector3, quality: Quality): void {
    super.update(world, now, eye, quality);
    this.actors = this.performers.map(({ name }) => name).sort();
    if (world.facts.get("audience") !== this.seatedFrom) this.reseat(world);
    for (const performer of this.performers) performer.aim = this.aim;
    for (const { name, position } of this.seats) {
      this.performers.push({ name, top: position.clone().add(TAG_HEIGHT) });
      this.sights.push(position);
    }
  }

  private reseat(world: World): void {
    this.seatedFrom = world.facts.get("audience");
    const centre = this.performers
      .reduce((sum, { top }) => sum.add(top), new Vector3())
      .divideScalar(this.performers.length || 1)
      .setZ(0);
    // Someone who has a body is on stage already.
    const watching = houseOf(world).members.filter(({ name }) => !this.actors.includes(name));
    this.seats = seat(watching.slice(0, MOST_SEATS), centre);
    this.aim = fullestView(this.seats, centre);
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
