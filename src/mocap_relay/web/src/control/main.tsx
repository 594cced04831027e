/** The control room's page, and the actors' monitor at `?view=monitor`. */

import { render } from "preact";

import { connectionFor } from "../page/address";
import { browser } from "../page/platform";
import type { StageOptions } from "../scene/stage";
import { Stage } from "../scene/stage";
import { Desk } from "./desk";
import { HouseView } from "./monitor/house-view";
import { Monitor } from "./monitor/monitor";
import { Room } from "./room";

/** Keeps the log, the charts and the cue list's place across a reload of this tab. */
function remember(room: Room, key: string): void {
  try {
    room.recall(JSON.parse(sessionStorage.getItem(key) ?? "null"));
  } catch {
    // A browser may forbid storage, and the show goes on without it.
  }
  addEventListener("pagehide", () => sessionStorage.setItem(key, JSON.stringify(room.memory)));
}

/** A tablet that sleeps between cues would drop its connection. */
function keepAwake(): void {
  const request = () => navigator.wakeLock?.request().catch(() => {});
  document.addEventListener("visibilitychange", request);
  void request();
}

function start(): void {
  addEventListener("hashchange", () => location.reload());
  const page = new URL(location.href);
  const forActors = page.searchParams.get("view") === "monitor";
  const name = forActors ? "Monitor" : "Control room";
  const connection = connectionFor(page);
  const options: StageOptions = {
    assets: { base: page, token: connection.token },
    onTrouble: (words) => room.write([{ topic: "problem", subject: "", words }]),
  };
  const stage = forActors ? new HouseView(options) : new Stage(options);
  const room: Room = new Room(browser, {
    ...connection,
    interest: { details: true },
    name,
    presence: { name },
    onEvent: (event) => stage.react(event),
  });
  keepAwake();
  if (stage instanceof HouseView) {
    document.title = "Actors' monitor";
    render(
      <Monitor room={room} view={stage} behind={page.searchParams.get("behind")} />,
      document.body,
    );
  } else {
    remember(room, `control room ${page.searchParams.get("world") ?? ""}`);
    render(<Desk room={room} stage={stage} />, document.body);
  }
}

start();
