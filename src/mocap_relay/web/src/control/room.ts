/** The control room's state. Panels read its signals and call its methods. */

import { batch, computed, signal } from "@preact/signals";

import type { Client, ClientOptions, Platform, ShowEvent, Status } from "../client";
import { list, number, optional, orNull, shape } from "../client/checks";
import type { Channel } from "../client/messages";
import { operates, Operator } from "../client/operator";
import type { Replay, Report, Result, Role } from "../client/reports";
import { isNews } from "../page/wording";
import { standbyAfter } from "./logic/cues";
import type { Sample } from "./logic/history";
import { sample, withSample } from "./logic/history";
import type { Line, Note, Remark } from "./logic/log";
import {
  eventNote,
  line,
  missedNote,
  remark,
  remarkOf,
  visitNote,
  warningNotes,
} from "./logic/log";
import type { Part } from "./logic/parts";
import type { Burst } from "./logic/reactions";
import { withBurst } from "./logic/reactions";
import { RecentRequests } from "./logic/requests";
import { warningsOf } from "./logic/warnings";

const MOST_LINES = 10_000;
const MOST_REMARKS = 2000;
const MOST_FAILURES = 4;
/** Seconds. Reports come once a second. */
const LATE = 4;
/** Seconds for the gateway to confirm a change of channel. */
const CHANNEL_WAIT = 3;
const MEMORY_VERSION = 1;

const asMemory = orNull(
  shape({
    version: number,
    log: list(line),
    chat: optional(list(remark), []),
    history: list(sample),
    standby: number,
  }),
);

export interface Outcome {
  /** What was asked for, such as "Hide Zoë". */
  action: string;
  message: string;
}

export class Room {
  readonly client: Client;
  readonly connection = signal<Status>({ state: "connecting" });
  /** The last one is kept while the connection is down. */
  readonly report = signal<Report | null>(null);
  readonly warnings = computed(() => (this.report.value ? warningsOf(this.report.value) : []));
  /** Keys of warnings that the operator has seen. One that ends and comes again is new. */
  readonly acknowledged = signal<string[]>([]);
  /** Whether reports have stopped on a connection that still stands. */
  readonly late = signal(false);
  readonly log = signal<Line[]>([]);
  /** Apart from the log, so that a talkative house pushes nothing out of that. */
  readonly chat = signal<Remark[]>([]);
  readonly reactions = signal<Burst[]>([]);
  readonly history = signal<Sample[]>([]);
  /** Index of the next cue. */
  readonly standby = signal(0);
  readonly lastCue = signal<{ name: string; time: number } | null>(null);
  readonly lastSuccess = signal<Outcome | null>(null);
  /** Each stays until it is dismissed, or the same action succeeds. */
  readonly failures = signal<Outcome[]>([]);
  /** Actions that await their answer. */
  readonly pending = signal<string[]>([]);

  private readonly operator: Operator;
  private readonly roleRequests: RecentRequests<Role>;
  private readonly replayRequests: RecentRequests<Pick<Replay, "paused" | "loop">>;
  private cancelLate = () => {};
  private lastSaid = "";

  constructor(
    private readonly platform: Platform,
    private readonly options: ClientOptions,
  ) {
    this.roleRequests = new RecentRequests(() => platform.now());
    this.replayRequests = new RecentRequests(() => platform.now());
    this.operator = new Operator(platform, {
      ...options,
      onStatus: (status) => this.follow(status),
      onReport: (report) => batch(() => this.read(report)),
      onEvent: (event) => this.hear(event),
      onMissed: (missed) => this.write([missedNote(missed)]),
      onNotice: (message, about) => this.decline(message, about),
      onVisit: (visit) => this.write([visitNote(visit)], visit.time),
    });
    this.client = this.operator.client;
  }

  /** On the gateway's clock, in seconds since 1970. */
  get time(): number {
    return this.client.clock.at(this.platform.now());
  }

  /** What the page alone knows, to be handed to `recall` after a reload. */
  get memory(): object {
    const { log, chat, history, standby } = this;
    return {
      version: MEMORY_VERSION,
      log: log.value,
      chat: chat.value,
      history: history.value,
      standby: standby.value,
    };
  }

  recall(stored: unknown): void {
    const memory = asMemory(stored);
    if (memory?.version !== MEMORY_VERSION) return;
    this.log.value = memory.log;
    this.chat.value = memory.chat;
    this.history.value = memory.history;
    this.standby.value = memory.standby;
  }

  /** Calls a service, and shows and logs how it went. */
  async act(action: string, service: string, request: object = {}): Promise<Result> {
    this.pending.value = [...this.pending.value, action];
    const result = await this.operator.call(service, request);
    const index = this.pending.value.indexOf(action);
    this.pending.value = this.pending.value.filter((_, i) => i !== index);
    if (result.success) this.succeed({ action, message: result.message });
    else this.fail({ action, message: result.message || "no reason was given" });
    return result;
  }

  /** Tells whether it was sent. It shows in the chat once the gateway has passed it on. */
  async say(text: string, channel: Channel): Promise<boolean> {
    this.dismiss("Chat");
    const { client, platform } = this;
    client.setPresence({ ...this.options.presence, channel });
    // Another operator's choice of channel stands over ours, and a private line would go there.
    const until = platform.now() + CHANNEL_WAIT;
    while (client.you?.channel !== channel && platform.now() < until) {
      await new Promise<void>((resolve) => platform.after(0.05, resolve));
    }
    if (client.you?.channel === channel && client.chat((this.lastSaid = text))) return true;
    const moved = `this page is still on the ${client.you?.channel} channel, so nothing was sent`;
    const live = client.status.state === "live";
    this.fail({ action: "Chat", message: live ? moved : "there is no connection" });
    return false;
  }

  fail(failure: Outcome): void {
    this.dismiss(failure.action);
    this.lastSuccess.value = null;
    this.failures.value = [...this.failures.value.slice(1 - MOST_FAILURES), failure];
    this.write([
      { topic: "problem", subject: failure.action, words: `failed: ${failure.message}` },
    ]);
  }

  dismiss(action: string): void {
    this.failures.value = this.failures.value.filter((each) => each.action !== action);
  }

  /** A performer who has no role gets one, under their own name. */
  changeRole(action: string, { key, role, cast }: Part, changes: Partial<Role>): Promise<boolean> {
    return this.roleRequests.change(key, role, changes, async (changed, was) => {
      // The key is the performer's, and a role that is recast is theirs no longer.
      if ("source" in changes) this.roleRequests.forget(key);
      const replaces = cast || was !== role ? was.name : "";
      return (await this.act(action, "stage/set_role", { replaces, role: changed })).success;
    });
  }

  async removeRole({ key, name }: Part): Promise<boolean> {
    this.roleRequests.forget(key);
    return (await this.act(`Remove the role ${name}`, "stage/remove_role", { name })).success;
  }

  controlReplay(action: string, replay: Replay, changes: Partial<Replay>): Promise<boolean> {
    const { speed = 0, position, ...switches } = changes;
    const reported = { paused: replay.paused, loop: replay.loop };
    return this.replayRequests.change(replay.take, reported, switches, async (changed) => {
      const request = { ...changed, speed, seek: position !== undefined, position };
      return (await this.act(action, "replayer/control", request)).success;
    });
  }

  private succeed(outcome: Outcome): void {
    this.dismiss(outcome.action);
    this.lastSuccess.value = outcome;
    const words = outcome.message && `· ${outcome.message}`;
    // Scrubbing would otherwise fill the log.
    const last = this.log.value.at(-1);
    if (
      last?.topic === "operator" &&
      last.subject === outcome.action &&
      this.time - last.time < 1
    ) {
      this.log.value = this.log.value.slice(0, -1);
    }
    this.write([{ topic: "operator", subject: outcome.action, words }]);
  }

  private decline(message: string, about: string): void {
    if (about === "chat") this.fail({ action: "Chat", message: `${message} (“${this.lastSaid}”)` });
    else this.write([{ topic: "problem", subject: "", words: message }]);
  }

  private follow(status: Status): void {
    const [was, is] = [operates(this.connection.value), operates(status)];
    this.connection.value = status;
    this.awaitReport(is);
    if (was && !is) this.write([{ topic: "problem", subject: "", words: "Connection lost" }]);
    if (is && !was) this.write([{ topic: "operator", subject: "", words: "Connected" }]);
  }

  private awaitReport(expected: boolean): void {
    this.cancelLate();
    this.late.value = false;
    if (expected) this.cancelLate = this.platform.after(LATE, () => (this.late.value = true));
  }

  private read(report: Report): void {
    const before = this.warnings.value;
    this.report.value = report;
    const standing = this.warnings.value.map(({ key }) => key);
    this.acknowledged.value = this.acknowledged.value.filter((key) => standing.includes(key));
    this.history.value = withSample(this.history.value, report);
    this.write(warningNotes(before, this.warnings.value), report.time);
    this.awaitReport(true);
  }

  private hear(event: ShowEvent): void {
    this.options.onEvent?.(event);
    if (event.kind === "chat") {
      this.chat.value = [...this.chat.value.slice(1 - MOST_REMARKS), remarkOf(event)];
    } else if (event.kind === "reaction") {
      this.reactions.value = withBurst(this.reactions.value, event);
    } else if (isNews(event)) this.write([eventNote(event)], event.time);
    if (event.kind !== "cue") return;
    const name = String(event.details.name);
    this.lastCue.value = { name, time: event.time };
    this.standby.value = standbyAfter(
      this.report.value?.cast?.cues ?? [],
      this.standby.value,
      name,
    );
  }

  write(notes: Note[], time = this.time): void {
    if (notes.length === 0) return;
    const lines = notes.map((note) => ({ time, ...note }));
    this.log.value = [...this.log.value, ...lines].slice(-MOST_LINES);
  }
}
