/** Warnings and the outcomes of actions. Neither moves a control when it appears. */

import { counted } from "../logic/units";
import type { Room } from "../room";

export function Warnings({ room }: { room: Room }) {
  const all = room.warnings.value;
  const fresh = all.filter(({ key }) => !room.acknowledged.value.includes(key));
  const toggle = () => (room.acknowledged.value = fresh.length ? all.map(({ key }) => key) : []);
  return (
    <>
      <div class="warnings" role="alert" aria-label="Warnings" aria-atomic={false}>
        {fresh.map(({ key, subject, words }) => (
          <p key={key}>
            <bdi>{subject}</bdi> {words}
          </p>
        ))}
      </div>
      {all.length > 0 && (
        <button class="acknowledge" onClick={toggle}>
          {fresh.length ? "Acknowledge" : counted(all.length, "warning")}
        </button>
      )}
    </>
  );
}

export function Outcomes({ room }: { room: Room }) {
  const waiting = room.pending.value.at(-1);
  const done = room.lastSuccess.value;
  return (
    <footer class="outcomes">
      <div class="failures" role="alert" aria-label="Failures" aria-atomic={false}>
        {room.failures.value.map(({ action, message }) => (
          <p key={action}>
            <span>
              <bdi>{action}</bdi> failed: {message}
            </span>
            <button onClick={() => room.dismiss(action)}>Dismiss</button>
          </p>
        ))}
      </div>
      <p role="status">
        {waiting ? `${waiting}…` : done && `✓ ${done.action}${done.message && `: ${done.message}`}`}
      </p>
    </footer>
  );
}
