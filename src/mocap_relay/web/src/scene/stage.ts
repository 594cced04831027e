/** A world as a three.js scene, in the protocol's frame (z up). It has no camera and no DOM. */

import { Box3, Scene, Vector3 } from "three";

import type { Figure, ShowEvent, World } from "../client";
import { Confidence, Joint } from "../client";
import { NIGHT } from "./house";
import { Mannequins } from "./mannequins";
import { Palette } from "./palette";
import { Props } from "./props";
import type { Quality } from "./quality";
import { Venue } from "./venue";

/** Metres from the head joint to just over the crown. */
const HEADROOM = 0.3;

export interface Performer {
  name: string;
  /** A point just above the head. */
  top: Vector3;
}

export class Stage extends Scene {
  readonly palette = new Palette();
  readonly venue = new Venue();
  /** Those drawn by the last update. */
  performers: Performer[] = [];
  /** Points that a camera should keep in view. */
  sights: Vector3[] = [];
  private readonly mannequins = new Mannequins();
  private readonly props = new Props();

  constructor() {
    super();
    this.background = NIGHT;
    this.add(this.venue, this.mannequins, this.props);
  }

  /** Moves everything to the local time `now`, as seen from `eye`. */
  update(world: World, now: number, eye: Vector3, quality: Quality): void {
    const figures = world.sample(now);
    const bodies = figures.filter(({ pose }) => !pose.rigid && pose.confidences.some(Boolean));
    const members = [...world.members.values()];
    this.palette.cast(members.filter(({ kind }) => kind === "performer").map(({ name }) => name));
    this.mannequins.update(
      bodies.map(({ member, pose }) => ({ pose, colour: this.palette.of(member.name) })),
      quality.detail,
    );
    this.props.update(
      figures.filter(({ pose }) => pose.rigid),
      eye,
    );

    this.performers = bodies.map((body) => ({ name: body.member.name, top: topOf(body) }));
    const people = this.performers.flatMap(({ top }) => [top, top.clone().setZ(0)]);
    this.sights = [...people, ...this.venue.sights];
    this.venue.arrange(world.arena("basketball"), new Box3().setFromPoints(this.sights));
    this.venue.setShadowSize(quality.shadowSize);
    this.venue.hoop.update(now);
  }

  react(event: ShowEvent, now: number): void {
    if (event.kind === "basket") this.venue.hoop.cheer(now);
  }
}

function topOf({ pose }: Figure): Vector3 {
  const joint = pose.confidences[Joint.head] === Confidence.lost ? Joint.hips : Joint.head;
  const top = new Vector3().fromArray(pose.positions, 3 * joint);
  return top.setZ(top.z + HEADROOM);
}
