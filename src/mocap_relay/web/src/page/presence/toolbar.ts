/** The buttons and keys for taking part. */

import type { Channel } from "../../client";
import { REACTIONS } from "../../client";
import { byId, element, reactionIcon, setText } from "../dom";
import { onKeys } from "../keys";
import { CHEERS } from "../wording";
import { Desktop } from "./desktop";
import type { Participant } from "./participant";

export class Toolbar {
  private readonly channel = byId("channel") as HTMLSelectElement;
  private shownChannel = "";

  constructor(private readonly participant: Participant) {
    const { webcam } = participant;
    const actions = {
      microphone: () => participant.toggleMicrophone(),
      camera: () => webcam.set(!webcam.on),
      person() {
        const { body } = participant;
        if (body instanceof Desktop) body.firstPerson = !body.firstPerson;
      },
      sit: () => participant.place && participant.goTo(participant.place, false),
      leave: () => participant.leave(),
    };
    for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);
    this.channel.addEventListener("change", () => {
      participant.chooseChannel(this.channel.value as Channel);
      this.shownChannel = "";
      byId("stage").focus();
    });
    const keys = { m: actions.microphone, v: actions.person, c: actions.sit };
    onKeys(keys, () => participant.body !== null);

    REACTIONS.forEach((reaction, n) => {
      const { label } = CHEERS[reaction];
      const button = element("button", "panel", reactionIcon(reaction));
      button.ariaLabel = label;
      button.title = `${label} (key: ${n + 1})`;
      button.addEventListener("click", () => participant.react(reaction));
      byId("reactions").append(button);
      onKeys({ [n + 1]: () => participant.react(reaction) }, () => participant.body !== null);
    });
  }

  /** Their microphone and channel in a few words, for a headset's sign. */
  get standing(): string {
    return `${this.microphoneState} · ${this.participant.client.you?.channel ?? ""}`;
  }

  update(): void {
    const { body, place, client, microphone, webcam, silenced, channel, mouth } = this.participant;
    document.body.dataset.presence = body
      ? body instanceof Desktop
        ? "desktop"
        : "headset"
      : "watching";
    byId("enter").hidden = body !== null || client.status.state !== "live";
    setText(byId("microphone"), this.microphoneState);
    byId("microphone").dataset.state = silenced ? "muted" : microphone.on ? "on" : "off";
    byId("microphone").style.setProperty("--level", `${100 * mouth}%`);
    byId("camera").hidden = !client.world.venue?.pictures;
    setText(byId("camera"), webcam.on ? "Camera on" : "Camera off");
    byId("camera").dataset.state = webcam.on ? "on" : "off";
    setText(byId("person"), body?.firstPerson ? "Third person" : "First person");
    byId("sit").hidden = !place?.seated || !!body?.seated;
    this.channel.disabled = channel === undefined;
    // Written only on a change, which leaves an open menu alone.
    const heardOn = client.you?.channel ?? "audience";
    if (heardOn !== this.shownChannel) this.channel.value = this.shownChannel = heardOn;
  }

  private get microphoneState(): string {
    const { silenced, microphone } = this.participant;
    const own = microphone.on ? "Mic on" : "Mic off";
    return silenced ? `Muted by the show · ${own.toLowerCase()}` : own;
  }
}
