/** One hand's hold on a prop. It is drawn at once; the server has the last word on who holds it. */

import { MathUtils, Ray, Sphere, Vector3 } from "three";

import type { Client } from "../../client";
import type { PropInfo } from "../../client/venue";
import type { Placement, Stage } from "../../scene/stage";
import type { Frame } from "./frames";
import { forwardOf, seenFrom, within } from "./frames";

/** Metres. */
const REACH = { touching: 0.12, pointing: 8, grouping: 0.35 };
const SIZE = { least: 0.01, most: 50 };
/** A sphere of this radius, for each metre of size, covers most of a cube. */
const RADIUS = 0.65;
/** Seconds. */
const PATIENCE = 5;
const MOVE_INTERVAL = 1 / 40;
/** A size that the server has not taken up by now is beyond the prop's limits. */
const SIZE_PATIENCE = 1.5;

export type Shelf = Pick<Stage, "propsShown" | "held">;
export type Prop = Stage["propsShown"][number];

interface Hold {
  name: string;
  inHand: Frame;
  place: Placement;
  /** The connection on which it was asked for. */
  connection: object;
  askedAt: number;
  granted: boolean;
}

export class Grip {
  private hold: Hold | null = null;
  private movedAt = -Infinity;
  private scaledAt = -Infinity;

  constructor(
    private readonly client: Client,
    private readonly shelf: Shelf,
    private readonly tell: (message: string) => void,
  ) {}

  get name(): string | null {
    return this.hold?.name ?? null;
  }

  get place(): Placement | null {
    return this.hold?.place ?? null;
  }

  /** The nearest prop that a hand at this point touches, and may take. */
  touched(point: Vector3): Prop | null {
    return nearest(this.movable, (prop) => bounds(prop).distanceToPoint(point), REACH.touching);
  }

  pointedAt(pointer: Frame): Prop | null {
    const ray = new Ray(pointer.position, forwardOf(pointer));
    const distance = (prop: Prop) =>
      ray.intersectSphere(bounds(prop), new Vector3())?.distanceTo(ray.origin) ?? Infinity;
    return nearest(this.movable, distance, REACH.pointing);
  }

  /** Whether this holds that prop, or one of its group. */
  carries(name: string): boolean {
    const group = this.info(name)?.group;
    return name === this.name || (!!group && group === this.info(this.name)?.group);
  }

  take(prop: Prop, hand: Frame, now: number): void {
    const holder = this.info(prop.name)?.holder;
    if (holder && holder !== this.client.you?.name)
      return this.tell(`${holder} has the ${prop.name}`);
    this.release(now);
    const { name, size } = prop;
    const inHand = seenFrom(hand, prop);
    const place = { ...within(hand, inHand.position, inHand.rotation), size };
    this.hold = {
      name,
      inHand,
      place,
      connection: this.client.world,
      askedAt: now,
      granted: false,
    };
    this.shelf.held.set(name, place);
    this.client.handleProp("grab", name);
  }

  follow(hand: Frame): void {
    const { hold } = this;
    if (hold) Object.assign(hold.place, within(hand, hold.inHand.position, hold.inHand.rotation));
  }

  /** Slides the prop away along the hand's forward. */
  push(metres: number): void {
    if (this.hold) this.hold.inHand.position.x += metres;
  }

  scale(factor: number, now: number): void {
    const { place } = this;
    if (!place) return;
    this.scaledAt = now;
    place.size = MathUtils.clamp(place.size * factor, SIZE.least, SIZE.most);
  }

  /** Groups with the prop beside this one, or with none there, leaves its group. */
  toggleGroup(): void {
    const { hold } = this;
    if (!hold) return this.tell("pick up a prop first, and hold it beside another");
    const own = bounds(hold.place);
    const others = this.movable.filter(({ name }) => !this.carries(name));
    const gap = (prop: Prop) => bounds(prop).distanceToPoint(own.center) - own.radius;
    const other = nearest(others, gap, REACH.grouping);
    if (other) this.client.handleProp("group", hold.name, other.name);
    else if (this.info(hold.name)?.group) this.client.handleProp("ungroup", hold.name);
    else this.tell(`hold the ${hold.name} beside another prop to group them`);
  }

  /** The server throws it with the speed of its last moves. */
  release(now: number): void {
    if (!this.hold) return;
    this.move(this.hold, now);
    this.client.handleProp("release", this.hold.name);
    this.shelf.held.delete(this.hold.name);
    this.hold = null;
  }

  /** Call this at least 30 times a second. */
  tick(now: number): void {
    const { hold, client } = this;
    if (!hold || client.status.state !== "live") return;
    if (hold.connection !== client.world) {
      // The lost connection freed it.
      Object.assign(hold, { connection: client.world, askedAt: now, granted: false });
      client.handleProp("grab", hold.name);
    }
    const holder = this.info(hold.name)?.holder;
    if (holder && holder === client.you?.name) {
      hold.granted = true;
      if (now - this.scaledAt > SIZE_PATIENCE)
        hold.place.size = this.sizeOf(hold.name) ?? hold.place.size;
      if (now - this.movedAt >= MOVE_INTERVAL) this.move(hold, now);
    } else if (holder) {
      this.tell(`${holder} has the ${hold.name}`);
      this.release(now);
    } else if (hold.granted || now - hold.askedAt > PATIENCE) {
      this.tell(`the ${hold.name} ${hold.granted ? "was freed" : "could not be picked up"}`);
      hold.granted = false;
      this.release(now);
    }
  }

  private get movable(): Prop[] {
    const audience = this.client.you?.channel === "audience";
    const allowed = audience ? ["everyone"] : ["everyone", "performers"];
    return this.shelf.propsShown.filter(({ name }) =>
      allowed.includes(this.info(name)?.held_by ?? ""),
    );
  }

  private info(name: string | null): PropInfo | undefined {
    return this.client.world.props.find((prop) => prop.name === name);
  }

  private sizeOf(prop: string): number | undefined {
    const members = [...this.client.world.members.values()];
    return members.find(({ kind, name }) => kind === "prop" && name === prop)?.size;
  }

  private move({ name, place, granted }: Hold, now: number): void {
    if (granted) this.client.moveProp(now, name, place, place.size);
    this.movedAt = now;
  }
}

function bounds({ position, size }: Placement): Sphere {
  return new Sphere(position, RADIUS * size);
}

function nearest(props: Prop[], distance: (prop: Prop) => number, limit: number): Prop | null {
  const close = props
    .map((prop) => ({ prop, metres: distance(prop) }))
    .filter(({ metres }) => metres <= limit);
  return close.sort((a, b) => a.metres - b.metres)[0]?.prop ?? null;
}
