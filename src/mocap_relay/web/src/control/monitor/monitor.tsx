/** The actors' monitor: the house as seen from the stage, and the last cue, to be read from afar. */

import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";

import { isBackstage } from "../../client/operator";
import type { OrbitCamera } from "../../page/camera";
import { noticeFor } from "../../page/wording";
import { timeOfDay } from "../logic/units";
import { Picture } from "../picture";
import type { Room } from "../room";
import { Gate } from "../widgets/gate";
import { Reactions } from "../widgets/reactions";
import type { HouseView } from "./house-view";
import { houseOf } from "./house-view";

export function Monitor({
  room,
  view,
  behind,
}: {
  room: Room;
  view: HouseView;
  behind: string | null;
}) {
  const time = useSignal(0);
  useEffect(() => {
    const timer = setInterval(() => (time.value = room.time), 250);
    return () => clearInterval(timer);
  }, []);

  const status = room.connection.value;
  if (status.state === "refused") return <Gate {...noticeFor(status, 0)!} />;
  if (status.state === "live" && !isBackstage(status)) {
    return (
      <Gate
        title="The monitor is for performers"
        detail="You have joined as a spectator. Ask for a performer's invitation."
      />
    );
  }
  const direct = (camera: OrbitCamera) => {
    const now = room.client.status;
    const wanted = [
      behind,
      now.state === "live" ? now.welcome.name : null,
      camera.behind,
      ...view.actors,
    ];
    camera.behind = wanted.find((name) => view.actors.includes(name!)) ?? null;
  };
  const cue = room.lastCue.value;
  const tick = time.value;
  return (
    <main class="monitor" data-stale={status.state !== "live"}>
      <Picture client={room.client} stage={view} direct={direct} />
      <header>
        {status.state === "live" ? (
          <>
            <p>
              <b>{houseOf(room.client.world).count}</b> watching
            </p>
            <Reactions room={room} now={tick} />
            <time>{tick > 0 && timeOfDay(room.time)}</time>
          </>
        ) : (
          <p class="trouble" role="alert">
            No connection; trying again.
          </p>
        )}
      </header>
      <p class="cue" role="status">
        {cue && <bdi key={cue}>{cue.name}</bdi>}
      </p>
    </main>
  );
}
