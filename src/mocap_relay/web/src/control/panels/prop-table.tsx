/** The world's props, and who has each. */

import { Guarded } from "../widgets/buttons";
import { Section, Table } from "../widgets/table";
import type { PanelProps } from "./props";

const RESET = "props/reset";

export function PropTable({ room, report }: PanelProps) {
  if (!report.services.includes(RESET)) return null;
  const reset = (
    <Guarded text="Reset props" subject="for everyone" act={() => room.act("Reset props", RESET)} />
  );
  return (
    <Section title="Props" tools={reset}>
      <Table headings={["Prop", "Group", "For", "Holder"]} empty="Waiting for the props.">
        {room.client.world.props.map(({ name, group, held_by, holder }) => (
          <tr key={name}>
            <th scope="row">
              <bdi>{name}</bdi>
            </th>
            <td>{group}</td>
            <td>{held_by}</td>
            <td>{holder ? <bdi>{holder}</bdi> : <small>free</small>}</td>
          </tr>
        ))}
      </Table>
    </Section>
  );
}
