/** A world as a three.js scene, in the protocol's frame (z up). It has no camera and no DOM. */

import { Box3, Quaternion, Scene, Vector3 } from "three";

import type { Figure, Score, ShowEvent, World } from "../client";
import { asTriple, Confidence, Joint } from "../client";
import { AssetFolder } from "./asset-folder";
import { Balls } from "./balls";
import { faceOf } from "./blend-shapes";
import { Gloves, Impacts } from "./boxers";
import { NIGHT } from "./house";
import { LandingMarker } from "./landing";
import { Library } from "./library";
import { Palette } from "./palette";
import type { Person } from "./people";
import { People } from "./people";
import type { Placement, ShownProp } from "./props";
import { Props } from "./props";
import type { Quality } from "./quality";
import { Replay } from "./replay";
import { Scenery } from "./scenery";
import { Venue } from "./venue";

export type { Placement };

/** Metres from the head joint to just over the crown. */
const HEADROOM = 0.3;
const MOST_CUES = 64;
/** Seconds. An event further than this ahead of the picture is on some other clock. */
const LONGEST_WAIT = 2;

export interface Performer {
  name: string;
  /** A point just above the head. */
  top: Vector3;
  /** What a player is playing toward: the hoop, the goal or the opponent. */
  aim?: Vector3;
  /** The centre of the head, and the way that it faces. */
  head: Vector3;
  gaze: Vector3;
  audience: boolean;
  /** The capture time being drawn. */
  time: number;
}

export interface StageOptions {
  /** The page's address, beside which `assets/` lies. Without it, no asset is loaded. */
  assets?: { base: URL; token?: string };
  /** Told once of each asset that cannot be used, and of what is drawn instead. */
  onTrouble?(message: string): void;
}

export class Stage extends Scene {
  readonly palette = new Palette();
  readonly venue = new Venue();
  readonly replay = new Replay();
  /** Those drawn by the last update. */
  performers: Performer[] = [];
  /** Points that a camera should keep in view. The audience is not among them. */
  sights: Vector3[] = [];
  /** The viewer's own name. In the first person, their head is not drawn. */
  self: string | null = null;
  firstPerson = false;
  /** How far each mouth is open, from 0 to 1, for those whose face is not captured. */
  readonly mouths = new Map<string, number>();
  /** Webcam pictures, upright and unmirrored. Whoever sets one also closes it. */
  readonly pictures = new Map<string, ImageBitmap>();
  /** The props that the viewer holds. They are drawn here at once, with their groups. */
  readonly held = new Map<string, Placement>();
  /** The prop being pointed at. */
  highlighted: string | null = null;
  private readonly library: Library;
  private readonly people: People;
  private readonly props: Props;
  private readonly scenery: Scenery;
  private readonly balls = new Balls();
  private readonly gloves = new Gloves();
  private readonly impacts = new Impacts();
  private readonly landing = new LandingMarker();
  /** Events come ahead of the jitter buffer, and wait here until their moment is drawn. */
  private cues: ShowEvent[] = [];

  constructor({ assets, onTrouble }: StageOptions = {}) {
    super();
    this.background = NIGHT;
    this.library = new Library(assets ? new AssetFolder(assets) : null, onTrouble);
    this.people = new People(this.library);
    this.props = new Props(this.library);
    this.scenery = new Scenery(this.library);
    this.add(this.venue, this.scenery, this.people, this.props, this.balls);
    this.add(this.gloves, this.impacts, this.landing);
  }

  /** The props drawn by the last update. */
  get propsShown(): ShownProp[] {
    return this.props.shown;
  }

  /** Moves everything to the local time `now`, as seen from `eye`. */
  update(world: World, now: number, eye: Vector3, quality: Quality): void {
    const figures = this.playOn(world.sample(now), now);
    const bodies = figures.filter(({ pose }) => !pose.rigid && pose.confidences.some(Boolean));
    const members = [...world.members.values()];
    this.palette.cast(members.filter(({ kind }) => kind === "performer").map(({ name }) => name));
    const people = bodies.map((body) => this.personOf(body, world, now));
    this.people.update(people, now, eye, quality);
    const objects = figures.filter(({ pose }) => pose.rigid);
    const isProp = ({ member }: Figure) => member.kind === "prop";
    this.props.update(objects.filter(isProp), world.props, this, now);
    this.balls.update(
      objects.filter((object) => !isProp(object)),
      eye,
    );
    this.scenery.update(world.venue);
    this.library.sweep(now);
    const { scores } = world;
    this.gloves.update(scores.find(({ game }) => game === "boxing")?.players ?? [], bodies);

    this.performers = bodies.map(performerOf);
    const cast = this.performers
      .filter(({ audience }) => !audience)
      .flatMap(({ top }) => [top, top.clone().setZ(0)]);
    const action = new Box3()
      .setFromPoints([...cast, ...this.venue.sights])
      .union(this.scenery.reach);
    this.venue.arrange((game) => world.arena(game), action, this.scenery.bottom);
    this.sights = [...cast, ...this.venue.sights];
    for (const score of scores) this.aimPlayers(score);
    this.venue.setShadowSize(quality.shadowSize);
    for (const part of [this.venue.hoop, this.venue.goal, this.impacts, this.landing]) {
      part.update(now);
    }
  }

  react(event: ShowEvent): void {
    this.cues = [...this.cues.slice(1 - MOST_CUES), event];
    this.replay.note(event);
  }

  private personOf({ member, pose, time }: Figure, world: World, now: number): Person {
    const { name, slot } = member;
    const { hands, face } = world.expression(name, time, now);
    return {
      member,
      pose,
      hands,
      colour: this.palette.of(name),
      face: faceOf(face, this.mouths.get(name) ?? 0, slot, now),
      picture: this.pictures.get(name),
      headless: this.firstPerson && name === this.self,
    };
  }

  /** Gives the figures to draw, live or replayed, and shows the events that they have reached. */
  private playOn(live: Figure[], now: number): Figure[] {
    const shown = Math.max(...live.map(({ time }) => time));
    const waits = ({ time }: ShowEvent) => time > shown && time < shown + LONGEST_WAIT;
    const due = this.cues.filter((event) => !waits(event));
    this.cues = this.cues.filter(waits);
    const { figures, events } = this.replay.update(live, now) ?? { figures: live, events: due };
    for (const event of events) this.show(event, now);
    return figures;
  }

  private show({ kind, details }: ShowEvent, now: number): void {
    const [position, landing] = [details.position, details.landing].map(asTriple);
    if (kind === "shot" && landing) this.landing.place(landing, now);
    if (kind === "basket" || kind === "miss") this.landing.call(kind === "basket", now);
    if (kind === "basket") this.venue.hoop.cheer(now);
    if (kind === "goal") this.venue.goal.cheer(now);
    if ((kind === "hit" || kind === "block") && position) this.impacts.burst(position, kind, now);
  }

  private aimPlayers({ game, players }: Score): void {
    const playing = this.performers.filter(({ name }) => players.includes(name));
    for (const player of playing) {
      const other = playing.find((each) => each !== player);
      const opponent = game === "boxing" ? other?.top.clone().setZ(1.3) : undefined;
      player.aim ??= this.venue.target(game) ?? opponent;
    }
  }
}

function performerOf({ member, pose, time }: Figure): Performer {
  const joint = pose.confidences[Joint.head] === Confidence.lost ? Joint.hips : Joint.head;
  const at = new Vector3().fromArray(pose.positions, 3 * joint);
  const turn = new Quaternion().fromArray(pose.rotations, 4 * joint);
  return {
    name: member.name,
    top: at.clone().setZ(at.z + HEADROOM),
    head: new Vector3(0.01, 0, 0.07).applyQuaternion(turn).add(at),
    gaze: new Vector3(1, 0, 0).applyQuaternion(turn),
    audience: member.audience,
    time,
  };
}
