/** The panel that asks who is entering, and how. */

import type { Channel, Presence } from "../../client";
import { byId, setText } from "../dom";
import { sentence } from "../wording";
import { whyNoHeadset } from "./headset";
import type { Participant } from "./participant";

export class Entry {
  private readonly dialog = byId("entry") as HTMLDialogElement;
  private readonly form = this.dialog.querySelector("form")!;
  private readonly buttons = byId("entry-buttons") as HTMLFieldSetElement;

  constructor(private readonly participant: Participant) {
    byId("enter").addEventListener("click", () => void this.open());
    byId("entry-cancel").addEventListener("click", () => this.dialog.close());
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      void this.submit(event.submitter === byId("entry-vr"));
    });
  }

  private async open(): Promise<void> {
    const { client, channel } = this.participant;
    const { venue } = client.world;
    const name = this.field("name");
    name.placeholder = client.you?.name ?? "";
    name.value ||= remembered("name");
    const avatars = venue?.avatars ?? [];
    const options = avatars.map(
      (file) => new Option(titleOf(file), file, false, file === remembered("avatar")),
    );
    this.field("avatar").replaceChildren(new Option("Mannequin", ""), ...options);
    this.offer("avatar", avatars.length > 0);
    this.offer("channel", channel !== undefined);
    this.field("channel").value = channel ?? "";
    this.offer("camera", !!venue?.pictures);
    const seated = !!venue?.seats.length;
    byId("entry-places").hidden = !seated;
    this.field("place").value = seated && (channel ?? "audience") === "audience" ? "seat" : "spawn";
    setText(byId("entry-trouble"), "");
    this.dialog.showModal();

    const why = await whyNoHeadset();
    (byId("entry-vr") as HTMLButtonElement).disabled = why !== null;
    setText(byId("entry-no-vr"), why ? sentence(why) : "");
  }

  private async submit(inHeadset: boolean): Promise<void> {
    const { participant, dialog, buttons } = this;
    const chosen = new FormData(this.form);
    const text = (key: string) => String(chosen.get(key) ?? "").trim() || undefined;
    const wish: Presence = {
      name: text("name"),
      avatar: text("avatar"),
      place: text("place") as Presence["place"],
      channel: text("channel") as Channel | undefined,
    };
    remember("name", wish.name);
    remember("avatar", wish.avatar);
    buttons.disabled = true;
    try {
      await participant.enter(wish, inHeadset);
      participant.microphone.set(chosen.has("microphone"));
      participant.webcam.set(chosen.has("camera") && !inHeadset);
      dialog.close();
      byId("stage").focus();
    } catch (error) {
      setText(byId("entry-trouble"), sentence(`VR would not start: ${(error as Error).message}`));
    }
    buttons.disabled = false;
  }

  private field(name: string): HTMLInputElement {
    return this.form.elements.namedItem(name) as HTMLInputElement;
  }

  private offer(name: string, offered: boolean): void {
    const field = this.field(name);
    field.disabled = field.closest("label")!.hidden = !offered;
  }
}

function titleOf(file: string): string {
  return file.replace(/^.*\/|\.\w+$/g, "").replace(/[_-]+/g, " ");
}

function remembered(key: string): string {
  try {
    return localStorage.getItem(key) ?? "";
  } catch {
    return "";
  }
}

function remember(key: string, value = ""): void {
  try {
    localStorage.setItem(key, value);
  } catch {
    // A browser may forbid storage.
  }
}
