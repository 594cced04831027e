/** What is in a world now: its roster, its facts, and the poses to show. */

import type { Expression } from "./expressions";
import { Expressions } from "./expressions";
import type { Arena, Member, Roster, Score } from "./messages";
import { asArena, asScore } from "./messages";
import type { Named } from "./named";
import type { Pose } from "./pose";
import { Track } from "./track";
import type { PropInfo, Venue } from "./venue";
import { asProps, asRecording, asShapes, asVenue } from "./venue";

/** Playback runs at most this much fast or slow while a delay changes. */
const SLEW = 0.1;
/** Seconds. A delay that is further out than this jumps, as slewing would take too long. */
const JUMP = 0.5;
/** Metres from the hips. Wider than an arm, so that delays agree before a catch. */
const REACH = 3;
/** Seconds. The most that the quickest slot is held back to keep step with an object. */
const MOST_SHARED_WAIT = 0.75;

/** A performer or object as it should be drawn now. */
export interface Figure {
  readonly member: Member;
  /** Overwritten by the next `sample`. */
  readonly pose: Pose;
  /** The capture time being shown, which runs on while a pose is held. */
  readonly time: number;
  readonly track: Track;
}

class Delay {
  private seconds = NaN;

  approach(wanted: number, elapsed: number): number {
    const error = wanted - this.seconds;
    const step = SLEW * elapsed;
    if (Math.abs(error) <= JUMP) this.seconds += Math.max(-step, Math.min(step, error));
    else this.seconds = wanted;
    return this.seconds;
  }
}

interface Playing {
  member: Member;
  readonly track: Track;
  readonly delay: Delay;
}

export class World {
  readonly members = new Map<number, Member>();
  readonly facts = new Map<string, unknown>();
  private readonly playing = new Map<number, Playing>();
  private readonly sharedDelay = new Delay();
  private readonly expressions = new Expressions();
  private sampledAt = 0;

  /** The same object until the fact changes, as with `props`. */
  get venue(): Venue | null {
    return asVenue(this.facts.get("venue"));
  }

  get props(): PropInfo[] {
    return asProps(this.facts.get("props"));
  }

  get recording(): boolean {
    return asRecording(this.facts.get("recording")).on;
  }

  get scores(): Score[] {
    return [...this.facts.keys()]
      .sort()
      .flatMap((key) => (key.startsWith("score/") && asScore(this.facts.get(key))) || []);
  }

  arena(game: string): Arena | null {
    return this.facts.has(`arena/${game}`) ? asArena(this.facts.get(`arena/${game}`)) : null;
  }

  applyRoster({ removed, added }: Roster): void {
    for (const slot of removed) {
      this.members.delete(slot);
      this.playing.delete(slot);
    }
    for (const member of added) {
      this.members.set(member.slot, member);
      const renamed = this.playing.get(member.slot);
      if (renamed) renamed.member = member;
    }
  }

  push(slot: number, pose: Pose, now: number): void {
    const member = this.members.get(slot);
    if (!member) return;
    const track = this.playing.get(slot)?.track;
    if (track?.newest.joints === pose.joints) track.push(pose, now);
    else this.playing.set(slot, { member, track: new Track(pose, now), delay: new Delay() });
  }

  /** Takes a message of hands or of a face. Throws `MalformedMessage`. */
  takeExpression(message: Named, now: number): void {
    this.expressions.take(message, now);
  }

  /** Someone's fingers and face at the capture `time` that their body is showing. */
  expression(name: string, time: number, now: number): Expression {
    return this.expressions.at(name, time, now, asShapes(this.facts.get("shapes")));
  }

  /** Advances playback to a local time. Call it once for each drawn frame. */
  sample(now: number): Figure[] {
    const elapsed = Math.max(0, now - this.sampledAt);
    this.sampledAt = now;
    const playing = [...this.playing.values()];
    const shared = this.sharedDelay.approach(wantedSharedDelay(playing), elapsed);
    return playing.map(({ member, track, delay }) => {
      const time = now - Math.max(shared, delay.approach(track.wantedDelay, elapsed));
      return { member, track, time, pose: track.at(time) };
    });
  }
}

/**
 * A ball arrives later than the hands that it was computed from, and would trail them if each
 * had its own delay. So everything waits for the objects and for whoever might be holding one.
 * Only a slot that is slower still, such as a distant performer, plays on a delay of its own.
 */
function wantedSharedDelay(playing: Playing[]): number {
  const tracks = playing.map(({ track }) => track).filter((track) => track.measured);
  if (tracks.length === 0) return -Infinity;
  const objects = tracks.filter((track) => track.newest.rigid);
  const quickest = Math.min(...tracks.map((track) => track.wantedDelay));
  const waits = tracks
    .filter((track) => objects.some((object) => withinReach(track.newest, object.newest)))
    .map((track) => track.wantedDelay);
  return Math.min(Math.max(quickest, ...waits), quickest + MOST_SHARED_WAIT);
}

function withinReach({ positions: a }: Pose, { positions: b }: Pose): boolean {
  return (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2 + (a[2] - b[2]) ** 2 < REACH ** 2;
}
