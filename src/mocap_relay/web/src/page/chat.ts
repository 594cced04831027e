/** The chat panel. */

import type { Client, ShowEvent } from "../client";
import type { ChatReader } from "../media/chat-reader";
import type { Palette } from "../scene/palette";
import type { Bulletin } from "./bulletin";
import { byId, element, nameChip } from "./dom";
import { onKeys } from "./keys";

const MOST_LINES = 200;
/** Pixels from the end within which the list follows new lines. */
const FOLLOWING = 40;

export class Chat {
  private readonly panel = byId("chat");
  private readonly input = byId("chat-text") as HTMLInputElement;
  private readonly aloud = byId("chat-aloud") as HTMLInputElement;
  /** The last line sent, until it comes back. If it is declined, it returns to the field. */
  private unconfirmed = "";

  constructor(
    private readonly client: Client,
    private readonly palette: Palette,
    private readonly reader: ChatReader,
    bulletin: Bulletin,
  ) {
    byId("chat-toggle").addEventListener("click", () => this.show(!this.open));
    onKeys({ t: () => this.show(true) });
    this.panel.addEventListener("keydown", ({ key }) => key === "Escape" && this.show(false));
    this.aloud.addEventListener("change", () => reader.stop());
    this.input.form!.addEventListener("submit", (event) => {
      event.preventDefault();
      const text = this.input.value.trim();
      if (!text) return byId("stage").focus();
      if (client.chat(text)) [this.unconfirmed, this.input.value] = [text, ""];
      else bulletin.tell("there is no connection, so that was not sent");
    });
  }

  get open(): boolean {
    return !this.panel.hidden;
  }

  add({ performer, details }: ShowEvent): void {
    const [text, channel] = [String(details.text ?? ""), String(details.channel ?? "")];
    if (performer === this.client.you?.name && text === this.unconfirmed) this.unconfirmed = "";
    const line = element("li", "", nameChip(performer, this.palette), " ");
    if (channel !== "audience") line.append(element("small", "", channel), " ");
    line.append(element("bdi", "", text));
    const lines = byId("chat-lines");
    const following = lines.scrollHeight - lines.scrollTop - lines.clientHeight < FOLLOWING;
    lines.append(line);
    if (lines.children.length > MOST_LINES) lines.firstElementChild!.remove();
    if (following) lines.scrollTop = lines.scrollHeight;
    if (this.aloud.checked) this.reader.read(performer, text);
  }

  declined(): void {
    this.input.value ||= this.unconfirmed;
    this.unconfirmed = "";
  }

  update(): void {
    this.input.placeholder = `To: ${this.client.you?.channel ?? "audience"}`;
  }

  private show(open: boolean): void {
    this.panel.hidden = !open;
    byId("chat-toggle").ariaExpanded = String(open);
    byId("chat-lines").scrollTop = byId("chat-lines").scrollHeight;
    (open ? this.input : byId("stage")).focus();
  }
}
