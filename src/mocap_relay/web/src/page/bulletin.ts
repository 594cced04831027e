/** Passing messages and the house's reactions: on the page, and on a headset's sign. */

import type { ShowEvent } from "../client";
import { byId, element, reactionIcon, showFor } from "./dom";
import { browser } from "./platform";
import { Sign } from "./presence/sign";
import { deed, sentence } from "./wording";

const MESSAGES = { most: 3, seconds: 8 };
const BUBBLES = { most: 40, each: 6, seconds: 2.5 };
const TALLY_SECONDS = 2;

export class Bulletin {
  readonly sign = new Sign();

  tell(message: string): void {
    const text = sentence(message);
    const list = byId("messages");
    [...list.children].find((line) => line.textContent === text)?.remove();
    showFor(MESSAGES.seconds, list, element("p", "panel", text), MESSAGES.most);
    this.sign.post(text, browser.now());
  }

  /** A bubble for each who reacted, and a line that says who. */
  cheer(event: ShowEvent): void {
    const { name, count } = event.details;
    for (let n = 0; n < Math.min(Number(count), BUBBLES.each); n++) {
      const bubble = element("span", "", reactionIcon(String(name)));
      bubble.style.left = `${100 * Math.random()}%`;
      bubble.style.animationDelay = `${0.4 * Math.random()}s`;
      showFor(BUBBLES.seconds, byId("bubbles"), bubble, BUBBLES.most);
    }
    const text = deed(event);
    showFor(TALLY_SECONDS, byId("tally"), element("p", "panel", text), 1);
    this.sign.post(text, browser.now(), "reaction");
  }
}
