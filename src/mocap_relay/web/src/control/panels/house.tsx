/** Whether the audience as a whole is seen and heard. */

import { stageName } from "../logic/parts";
import { Menu } from "../widgets/forms";
import { Section } from "../widgets/table";
import type { PanelProps } from "./props";

const VIEWERS: [string, string][] = [
  ["everyone", "Seen by everyone"],
  ["performers", "Seen by performers"],
  ["operators", "Seen by operators"],
];

export function House({ room, report }: PanelProps) {
  const { venue } = room.client.world;
  if (!venue) return null;
  const set = (action: string, request: object) => room.act(action, "relay/set_audience", request);
  const muted = venue.audience_muted;
  const speakers = report.spectators.filter(({ speaking }) => speaking).map(stageName);
  const tools = (
    <>
      <Menu
        label="Who sees the audience"
        value={venue.audience_seen_by}
        options={VIEWERS}
        choose={(seen_by) => set(`Show the audience to ${seen_by}`, { seen_by })}
      />
      <button
        aria-pressed={muted}
        onClick={() =>
          set(`${muted ? "Unmute" : "Mute"} the audience`, { heard: muted ? "yes" : "no" })
        }
      >
        Mute the audience
      </button>
    </>
  );
  return (
    <Section title="House" tools={tools}>
      <p class="speakers">
        {speakers.length === 0 ? "Nobody is speaking." : "Speaking:"}
        {speakers.map((name) => (
          <bdi>{name}</bdi>
        ))}
      </p>
    </Section>
  );
}
