/** The panels over the stage: connection, score, event feed and notices. */

import type { Client, Missed, Score, ShowEvent } from "../client";
import type { Palette } from "../scene/palette";
import { byId, element, nameChip, setText, showFor, tint } from "./dom";
import type { Notice } from "./wording";
import { clock, deed, noticeFor, traffic } from "./wording";

const FEED = { lines: 5, seconds: 9 };
const MOST_SCORE_ROWS = 8;
const STATES = {
  connecting: "Connecting",
  live: "Live",
  reconnecting: "Reconnecting",
  refused: "Refused",
  closed: "Closed",
};

export class Overlay {
  private shownScores = "";

  constructor(private readonly palette: Palette) {}

  /** Someone who has `entered` can see for themselves that the stage is empty. */
  update({ status, meter, world }: Client, now: number, entered: boolean): void {
    const live = status.state === "live";
    const { latency, bytesPerSecond } = meter.read(now);
    document.body.dataset.state = status.state;
    setText(byId("state"), STATES[status.state]);
    setText(byId("traffic"), live ? traffic(latency, bytesPerSecond) : "");
    if (live) setText(byId("world"), status.welcome.world);
    const performers = [...world.members.values()].filter(
      ({ kind, audience }) => kind === "performer" && !audience,
    );
    showNotice(live && entered ? null : noticeFor(status, performers.length));
    // Between a welcome and its facts, it is taken to be as it was.
    if (world.facts.size > 0) byId("recording").hidden = !world.recording;
    this.showScores(world.scores.filter(({ players }) => players.length > 0));
    // A score or a join can come before its performer has a colour.
    for (const chip of document.querySelectorAll<HTMLElement>(".name")) tint(chip, this.palette);
  }

  announce(event: ShowEvent): void {
    const { kind, performer, details } = event;
    const line = element("li", "panel", element("span", "deed", deed(event)));
    line.dataset.kind = kind;
    if (performer) line.prepend(nameChip(performer, this.palette), " ");
    if (kind !== "decision" && typeof details.points === "number" && details.points > 0) {
      line.append(" ", element("b", "", `+${details.points}`));
    }
    addToFeed(line);
  }

  announceMissed({ first, last }: Missed): void {
    const count = last - first + 1;
    addToFeed(
      element("li", "panel deed", `${count} ${count === 1 ? "event was" : "events were"} lost`),
    );
  }

  private showScores(scores: Score[]): void {
    const fingerprint = JSON.stringify(scores);
    if (fingerprint === this.shownScores) return;
    this.shownScores = fingerprint;
    byId("scores").replaceChildren(...scores.map((score) => this.scoreTable(score)));
  }

  private scoreTable(score: Score): HTMLElement {
    const { game, players, points, attempts } = score;
    const rows = players
      .map((name, i) => ({ name, scored: points[i] ?? 0, tries: attempts[i] ?? 0 }))
      .sort((a, b) => b.scored - a.scored)
      .slice(0, MOST_SCORE_ROWS)
      .map(({ name, scored, tries }) =>
        element(
          "tr",
          "",
          element("td", "", nameChip(name, this.palette)),
          element("td", "attempts", String(tries)),
          element("td", "points", String(scored)),
        ),
      );
    const headings = [game, "Tries", "Pts"].map((heading) => element("th", "", heading));
    if (score.phase) {
      const cell = element("td", "clock", clock(score));
      cell.setAttribute("colspan", "3");
      rows.push(element("tr", "", cell));
    }
    return element("table", "panel", element("tr", "", ...headings), ...rows);
  }
}

export function showNotice(notice: Notice | null): void {
  byId("notice").hidden = notice === null;
  setText(byId("notice-title"), notice?.title ?? "");
  setText(byId("notice-detail"), notice?.detail ?? "");
}

function addToFeed(line: HTMLElement): void {
  showFor(FEED.seconds, byId("feed"), line, FEED.lines);
}
