import { tally } from "../logic/reactions";
import type { Room } from "../room";

/** `now` is a prop so that the counts fade whenever the page around them is redrawn. */
export function Reactions({ room, now }: { room: Room; now: number }) {
  return (
    <p class="reactions" role="group" aria-label="Reactions">
      {tally(room.reactions.value, now).map(([name, count]) => (
        <span key={name}>
          {name} <b>{count}</b>
        </span>
      ))}
    </p>
  );
}
