/** The gateway's load, and each node's own report. */

import { historyRows } from "../logic/history";
import { healthOf, isSource, nodeName } from "../logic/nodes";
import { CsvButton } from "../widgets/buttons";
import { Chart } from "../widgets/chart";
import { Badge, Section, Table } from "../widgets/table";
import type { PanelProps } from "./props";

export function System({ room, report }: PanelProps) {
  const samples = room.history.value;
  const nodes = report.diagnostics
    .filter((node) => !isSource(node))
    .sort((a, b) => a.name.localeCompare(b.name));
  return (
    <>
      <Section title="Gateway" tools={<CsvButton name="load" rows={() => historyRows(samples)} />}>
        <div class="charts">
          <Chart
            title="Traffic"
            unit="kB/s"
            lines={{ sent_kb_s: "out", received_kb_s: "in" }}
            samples={samples}
          />
          <Chart title="Connected" unit="" lines={{ spectators: "" }} samples={samples} />
          <Chart title="CPU" unit="% of a core" lines={{ cpu_percent: "" }} samples={samples} />
          <Chart title="Memory" unit="MB" lines={{ memory_mb: "" }} samples={samples} />
        </div>
      </Section>
      <Section title="Nodes">
        <Table headings={["Name", "State", "Report"]} empty="No node has reported.">
          {nodes.map((node) => {
            const { ok, message } = healthOf(node);
            const values = Object.entries(node.values).map(([key, value]) => `${key} ${value}`);
            return (
              <tr key={node.name}>
                <th scope="row">{nodeName(node)}</th>
                <td>
                  <Badge tone={ok ? "good" : "bad"}>{ok ? "ok" : "warning"}</Badge>
                </td>
                <td class="prose">
                  {message} <small>{values.join(" · ")}</small>
                </td>
              </tr>
            );
          })}
        </Table>
      </Section>
    </>
  );
}
