/** Each game's score and commands. */

import { clock } from "../../page/wording";
import { gamesOf } from "../logic/nodes";
import { Guarded } from "../widgets/buttons";
import { Section, Table } from "../widgets/table";
import type { PanelProps } from "./props";

/** A command that is new to the page is shown under its own name. */
const COMMANDS = new Map([
  ["recentre", "To the spot"],
  ["fetch", "Fetch the ball"],
  ["calibrate", "Calibrate"],
]);

export function Games({ room, report }: PanelProps) {
  const games = gamesOf(report);
  if (games.length === 0)
    return <p class="empty">This world has no games. A show file lists them under “games”.</p>;
  return games.map((game) => <Game key={game.game} room={room} report={report} {...game} />);
}

function Game({ room, game, commands }: PanelProps & { game: string; commands: string[] }) {
  const score = room.client.world.scores.find((each) => each.game === game);
  const buttons = (performer: string, reset: string) => {
    const whom = performer || "everyone";
    const run = (command: string, text: string) =>
      room.act(`${text} (${game}, ${whom})`, `${game}/${command}`, { performer });
    return commands.map((command) => {
      const text = COMMANDS.get(command) ?? command;
      return command === "reset" ? (
        <Guarded text={reset} subject={`for ${whom}`} act={() => run(command, reset)} />
      ) : (
        <button aria-label={`${text}: ${whom}`} onClick={() => run(command, text)}>
          {text}
        </button>
      );
    });
  };
  const tools = (
    <>
      {score?.phase && <small>{clock(score)}</small>}
      {buttons("", "New game")}
    </>
  );
  return (
    <Section title={game} tools={tools}>
      <Table
        headings={["Player", "Tries", "Points", ""]}
        empty="Nobody is playing. The game starts when its players take the stage."
      >
        {(score?.players ?? []).map((player, i) => (
          <tr key={player}>
            <th scope="row">
              <bdi>{player}</bdi>
            </th>
            <td class="figure">{score!.attempts[i]}</td>
            <td class="figure">
              <b>{score!.points[i]}</b>
            </td>
            <td class="actions">{buttons(player, "Reset")}</td>
          </tr>
        ))}
      </Table>
    </Section>
  );
}
