/** Warnings and the outcomes of actions. Neither moves a control when it appears. */

import type { Room } from "../room";

export function Warnings({ room }: { room: Room }) {
  return (
    <div class="warnings" role="alert" aria-label="Warnings" aria-atomic={false}>
      {room.warnings.value.map(({ key, subject, words }) => (
        <p key={key}>
          <bdi>{subject}</bdi> {words}
        </p>
      ))}
    </div>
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
