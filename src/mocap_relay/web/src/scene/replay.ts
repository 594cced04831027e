/** The last shot again, slowly. It keeps the poses as received, so any frame rate plays it smoothly. */

import type { Figure, Member, ShowEvent } from "../client";
import { Track } from "../client";

const SPEED = 0.35;
/** Seconds before the release, and after the call. */
const LEAD = 0.8;
const TAIL = 0.5;
/** Seconds. A shot that is never called ends here. */
const LONGEST = 7;
/** With more figures than this, only the shooter and the objects are kept. */
const MOST_FIGURES = 50;

class Take {
  readonly events: ShowEvent[];
  readonly start: number;
  end: number;
  readonly tracks = new Map<number, { member: Member; track: Track }>();

  constructor(readonly shot: ShowEvent) {
    this.events = [shot];
    this.start = shot.time - LEAD;
    this.end = shot.time + LONGEST;
  }

  /** Copies what has arrived since the last call, and says whether that completes the take. */
  record(live: Figure[]): boolean {
    const wanted = ({ member, pose }: Figure) =>
      live.length <= MOST_FIGURES || pose.rigid || member.name === this.shot.performer;
    for (const { member, track } of live.filter(wanted)) {
      const fresh = track.since(this.start - LEAD);
      if (!this.tracks.has(member.slot)) {
        this.tracks.set(member.slot, { member, track: new Track(fresh[0], 0, 2 * LONGEST) });
      }
      const kept = this.tracks.get(member.slot)!;
      // A slot can pass to somebody else.
      if (kept.member.name !== member.name || kept.member.kind !== member.kind) continue;
      for (const pose of fresh) if (pose.time > kept.track.newest.time) kept.track.push(pose, 0);
    }
    return live.some(({ time }) => time > this.end);
  }
}

export class Replay {
  /** Whether each shot is replayed as soon as it is over. */
  automatic = false;
  private recording: Take | null = null;
  private last: Take | null = null;
  private showing: { take: Take; time: number; at?: number } | null = null;

  get available(): boolean {
    return this.last !== null;
  }

  get playing(): boolean {
    return this.showing !== null;
  }

  toggle(): void {
    this.showing = this.showing || !this.last ? null : { take: this.last, time: this.last.start };
  }

  note(event: ShowEvent): void {
    const { recording } = this;
    const own = recording?.shot.performer === event.performer;
    // Among several shooters, a take that has begun is seen through.
    if (event.kind === "shot" && (!recording || own)) {
      this.recording = new Take(event);
      if (this.automatic) this.showing = null;
    } else if (recording && own && (event.kind === "basket" || event.kind === "miss")) {
      recording.events.push(event);
      recording.end = Math.min(recording.end, event.time + TAIL);
    }
  }

  /** While it plays: the figures to draw in place of the live ones, and the events just passed. */
  update(live: Figure[], now: number): { figures: Figure[]; events: ShowEvent[] } | null {
    if (this.recording?.record(live)) {
      [this.last, this.recording] = [this.recording, null];
      if (this.automatic && !this.showing) this.toggle();
    }
    const { showing } = this;
    if (!showing) return null;
    const { take, time: before } = showing;
    const time = (showing.time += SPEED * (now - (showing.at ?? now)));
    showing.at = now;
    if (time > take.end) return (this.showing = null);
    return {
      figures: [...take.tracks.values()].map((kept) => ({
        ...kept,
        time,
        pose: kept.track.at(time),
      })),
      events: take.events.filter((event) => before <= event.time && event.time < time),
    };
  }
}
