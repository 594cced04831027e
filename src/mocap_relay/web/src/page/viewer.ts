/** Joins the client, the stage, the media and the panels, and draws each frame. */

import type { Camera } from "three";
import { Vector3 } from "three";

import type { ShowEvent } from "../client";
import { Client, Media } from "../client";
import { ChatReader } from "../media/chat-reader";
import { Pictures } from "../media/pictures";
import { facesInView } from "../media/portrait";
import { Voices } from "../media/voices";
import { Stage } from "../scene/stage";
import { connectionFor } from "./address";
import { Bulletin } from "./bulletin";
import { OrbitCamera, viewOf } from "./camera";
import { Chat } from "./chat";
import { Controls } from "./controls";
import type { Display } from "./display";
import { byId } from "./dom";
import { Overlay } from "./overlay";
import { browser } from "./platform";
import { Entry } from "./presence/entry";
import { Participant } from "./presence/participant";
import { Toolbar } from "./presence/toolbar";
import { NameTags } from "./tags";
import { deed, isForAudience } from "./wording";

/** The tolerance, in metres, is less than a pixel from the usual distance, and silences whatever stands still. */
const INTEREST = { tolerance: 0.004, details: true };
const PANEL_INTERVAL_MS = 100;

export class Viewer {
  private readonly bulletin = new Bulletin();
  private readonly tell = (message: string) => this.bulletin.tell(message);
  private readonly reader = new ChatReader(this.tell);
  private readonly voices = new Voices(() => this.client.clock.at(browser.now()), this.tell);
  private readonly tags = new NameTags(byId("tags"));
  private readonly stage: Stage;
  private readonly orbit: OrbitCamera;
  private readonly overlay: Overlay;
  private readonly pictures: Pictures;
  private readonly client: Client;
  private readonly media: Media;
  private readonly participant: Participant;
  private readonly chat: Chat;
  private readonly toolbar: Toolbar;
  private readonly controls: Controls;
  private drawnAt = browser.now();

  constructor(
    page: URL,
    private readonly display: Display,
  ) {
    const { bulletin, tell } = this;
    const { renderer } = display;
    const connection = connectionFor(page);
    const assets = { base: page, token: connection.token };
    const stage = (this.stage = new Stage({ assets, onTrouble: tell }));
    const pictures = (this.pictures = new Pictures(stage.pictures));
    this.orbit = new OrbitCamera(renderer.domElement);
    this.overlay = new Overlay(stage.palette);
    const client = (this.client = new Client(browser, {
      ...connection,
      interest: INTEREST,
      onStatus: () => {
        this.media.follow();
        this.participant.announce();
      },
      onEvent: (event) => this.take(event),
      onMissed: (missed) => this.overlay.announceMissed(missed),
      onPlace: (place, returning) => this.participant.goTo(place, returning),
      onNotice: (message, about) => {
        if (about === "chat") this.chat.declined();
        tell(message);
      },
    }));
    const showPicture = (name: string, jpeg: Uint8Array) =>
      void pictures.take(name, jpeg, browser.now());
    const media = (this.media = new Media(browser, client, {
      onVoice: (voice) => this.voices.hear(voice),
      onPicture: showPicture,
    }));
    const showOwnPicture = (jpeg: Uint8Array) => showPicture(client.you?.name ?? "", jpeg);
    this.participant = new Participant({
      client,
      media,
      stage,
      renderer,
      bulletin,
      showOwnPicture,
    });
    this.chat = new Chat(client, stage.palette, this.reader, bulletin);
    this.toolbar = new Toolbar(this.participant);
    this.controls = new Controls(page, renderer.domElement, this.orbit, stage);
    new Entry(this.participant);

    setInterval(() => this.updatePanels(browser.now()), PANEL_INTERVAL_MS);
    renderer.setAnimationLoop((_, frame) => this.draw(browser.now(), frame));
  }

  private take(event: ShowEvent): void {
    if (event.kind === "reaction") return this.bulletin.cheer(event);
    this.stage.react(event);
    if (event.kind === "chat") this.chat.add(event);
    if (!isForAudience(event)) return;
    if (event.kind !== "chat" || !this.chat.open) this.overlay.announce(event);
    this.bulletin.sign.post(`${event.performer} ${deed(event)}`, browser.now());
  }

  private updatePanels(now: number): void {
    this.overlay.update(this.client, now, this.participant.body !== null);
    this.toolbar.update();
    this.chat.update();
    this.voices.forgetSilent(now);
    this.pictures.forgetOld(now);
    byId("sound").hidden = !this.voices.blocked;
    if (document.hidden && !this.display.inHeadset) this.media.lookAt([]);
  }

  private draw(now: number, frame?: XRFrame): void {
    const { client, display, stage, orbit, participant } = this;
    const body = participant.place || display.inHeadset ? participant.body : null;
    // A headset is read in every frame, even one that is not drawn.
    const camera = body?.look(now, frame) ?? orbit;
    orbit.enabled = body === null;
    // Until the facts come, it is not known whether there is a court or a bare stage to draw.
    if (display.busy || client.world.facts.size === 0) return;

    display.prepare(orbit, now - this.drawnAt);
    stage.self = body ? (client.you?.name ?? null) : null;
    stage.firstPerson = body?.firstPerson ?? false;
    this.moveMouths(now);
    stage.update(client.world, now, camera.getWorldPosition(new Vector3()), display.quality);
    if (!body) orbit.update(stage, now - this.drawnAt);
    if (display.inHeadset) {
      const standing = client.status.state === "live" ? this.toolbar.standing : "Reconnecting…";
      this.bulletin.sign.update(client.world.recording, standing, now);
    }
    display.draw(stage, camera);
    if (!display.inHeadset) this.tags.update(stage, camera, display.width, display.height);
    this.controls.update();
    this.attend(camera, now);
    this.drawnAt = now;
  }

  private moveMouths(now: number): void {
    const { stage, voices, reader, participant } = this;
    stage.mouths.clear();
    const own: [string, number][] = stage.self ? [[stage.self, participant.mouth]] : [];
    for (const [name, opening] of [...own, ...voices.mouths, ...reader.mouths(now)]) {
      stage.mouths.set(name, opening);
    }
  }

  /** Turns the ears, and what the gateway is asked for, to what the camera saw. */
  private attend(camera: Camera, now: number): void {
    const { client, stage } = this;
    this.voices.place(stage.performers, camera, client.clock.at(now));
    const others = stage.performers.filter(({ name }) => name !== stage.self);
    this.media.lookAt(client.world.venue?.pictures ? facesInView(others, camera) : []);
    client.setInterest({ ...INTEREST, view: viewOf(camera) });
  }
}
