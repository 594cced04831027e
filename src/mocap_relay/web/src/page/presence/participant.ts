/** Whoever is at this page: watching, or in the world with a body, a voice and a face. */

import type { WebGLRenderer } from "three";

import type { Channel, Client, Media, Place, Presence, Reaction } from "../../client";
import { openingFor } from "../../media/format";
import { Microphone } from "../../media/microphone";
import { Webcam } from "../../media/webcam";
import type { Stage } from "../../scene/stage";
import type { Bulletin } from "../bulletin";
import { byId } from "../dom";
import { browser } from "../platform";
import { Beat } from "./beat";
import type { Body, Surroundings } from "./body";
import { Desktop } from "./desktop";
import { Headset } from "./headset";

/** Seconds between trackers. The gateway uses no more of the audience's. */
const INTERVAL = { audience: 1 / 30, others: 1 / 60 };
/** Seconds. */
const REACTION_INTERVAL = 0.55;
const PLACE_PATIENCE = 8;

export interface Parts {
  client: Client;
  media: Media;
  stage: Stage;
  renderer: WebGLRenderer;
  bulletin: Bulletin;
  showOwnPicture(jpeg: Uint8Array): void;
}

export class Participant implements Surroundings {
  readonly client: Client;
  readonly stage: Stage;
  readonly microphone: Microphone;
  readonly webcam: Webcam;
  readonly tell: (message: string) => void;
  body: Body | null = null;
  /** Where the gateway put them. Until it has, they only watch. */
  place: Place | null = null;
  private wish: Presence = {};
  private askedFor: Channel | undefined;
  private beat: Beat | null = null;
  private unplacedSince: number | null = null;
  private reactedAt = -Infinity;

  constructor(private readonly parts: Parts) {
    const { client, media, stage, bulletin } = parts;
    [this.client, this.stage] = [client, stage];
    const tell = (this.tell = (message) => bulletin.tell(message));
    this.microphone = new Microphone({
      tell,
      send: (time, level, opus) => this.silenced || media.sendVoice(time, level, opus),
    });
    this.webcam = new Webcam({
      tell,
      preview: byId("preview"),
      send(time, jpeg) {
        media.sendPicture(time, jpeg);
        parts.showOwnPicture(jpeg);
      },
    });
  }

  /** The channel that they would ask for, or undefined if they have no choice. */
  get channel(): Channel | undefined {
    const { status } = this.client;
    if (status.state !== "live" || status.welcome.role === "spectator") return undefined;
    // Without tokens everyone is an operator, and should not find themselves on stage.
    return this.wish.channel ?? (status.welcome.role === "operator" ? "audience" : "stage");
  }

  /** Whether an operator has muted them, or the whole audience. */
  get silenced(): boolean {
    const { you, world } = this.client;
    return !!you && (you.muted || (you.channel === "audience" && !!world.venue?.audience_muted));
  }

  /** How far their own mouth is open. */
  get mouth(): number {
    return this.silenced ? 0 : openingFor(this.microphone.level);
  }

  /** Call it from a click. Rejects if VR cannot start. */
  async enter(wish: Presence, inHeadset: boolean): Promise<void> {
    const { renderer, bulletin } = this.parts;
    const body = inHeadset
      ? await Headset.start(renderer, this, bulletin.sign)
      : new Desktop(renderer.domElement, this);
    [this.body, this.wish, this.unplacedSince] = [body, wish, browser.now()];
    this.beat = new Beat((now) => this.tick(now));
    this.announce();
    // After a quick exit and return, the gateway may see no change to answer.
    const place = this.client.you?.place;
    if (place) this.goTo(place, false);
  }

  leave(): void {
    this.beat?.stop();
    this.body?.leave(browser.now());
    this.microphone.set(false);
    this.webcam.set(false);
    this.beat = this.body = this.place = this.stage.highlighted = null;
    this.wish = { ...this.wish, place: undefined };
    this.announce();
  }

  /** Call this when the connection's status changes, since the role may have. */
  announce(): void {
    const { state } = this.client.status;
    if (state === "refused" && this.body) return this.leave();
    // While the connection is down, the channel stays as it was last asked for.
    if (state === "live") this.askedFor = this.channel;
    this.client.setPresence({ ...this.wish, channel: this.askedFor });
  }

  goTo(place: Place, returning: boolean): void {
    if (!this.body) return;
    // Whoever was sitting follows their seat, as the old one may now be another's.
    if (!returning || this.body.seated) this.body.goTo(place);
    [this.place, this.unplacedSince] = [place, null];
  }

  chooseChannel(channel: Channel): void {
    this.wish = { ...this.wish, channel };
    this.announce();
  }

  react(reaction: Reaction): void {
    this.body?.perform(reaction);
    if (browser.now() - this.reactedAt < REACTION_INTERVAL) return;
    this.reactedAt = browser.now();
    this.client.react(reaction);
  }

  toggleMicrophone(): void {
    this.microphone.set(!this.microphone.on);
  }

  private tick(now: number): number {
    const { client, body, webcam, unplacedSince } = this;
    const tracked = this.place && body?.tick(now);
    if (tracked) client.sendTrackers(tracked.time, tracked.height, tracked.trackers);
    if (unplacedSince !== null && now - unplacedSince > PLACE_PATIENCE) {
      this.unplacedSince = null;
      this.tell("there is no place for you yet; you can watch, listen and chat until one is free");
    }
    if (webcam.on && client.world.venue?.pictures === false) {
      webcam.set(false);
      this.tell("this show does not allow face pictures now");
    }
    webcam.tick(now);
    return client.you?.channel === "audience" ? INTERVAL.audience : INTERVAL.others;
  }
}
