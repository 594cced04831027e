/** An operator's connection: a client that also follows the show's status and calls services. */

import type { ClientOptions, Status } from "./client";
import { Client } from "./client";
import type { Platform } from "./platform";
import type { Report, Result, Visit } from "./reports";
import { report, result, visit } from "./reports";

export interface OperatorOptions extends ClientOptions {
  /** Called about once a second, while the gateway takes this client for an operator. */
  onReport?(report: Report): void;
  onVisit?(visit: Visit): void;
}

export class Operator {
  readonly client: Client;
  private lastId = 0;
  private readonly awaited = new Map<number, (result: Result) => void>();

  constructor(
    platform: Platform,
    private readonly options: OperatorOptions,
  ) {
    this.client = new Client(platform, {
      ...options,
      onStatus: (status) => this.follow(status),
      onOther: (message) => this.receive(message),
    });
  }

  /** Never rejects, and never tries again: a cue that is fired late is worse than none. */
  call(service: string, request: object = {}): Promise<Result> {
    const { status } = this.client;
    if (status.state !== "live") return Promise.resolve(failure("there is no connection"));
    if (!operates(status)) return Promise.resolve(failure("only an operator may do this"));
    const id = ++this.lastId;
    this.client.send({ type: "call", id, service, request });
    return new Promise((resolve) => this.awaited.set(id, resolve));
  }

  private follow(status: Status): void {
    if (isBackstage(status)) this.client.send({ type: "monitor", on: true });
    if (status.state !== "live") {
      const lost = failure("the connection was lost before the answer came; it may have been done");
      for (const resolve of this.awaited.values()) resolve(lost);
      this.awaited.clear();
    }
    this.options.onStatus?.(status);
  }

  private receive(message: Record<string, unknown>): void {
    if (message.type === "status") this.options.onReport?.(report(message));
    else if (message.type === "visit") this.options.onVisit?.(visit(message));
    else if (message.type === "result") {
      const { id, ...answer } = result(message);
      this.awaited.get(id)?.(answer);
      this.awaited.delete(id);
    } else this.options.onOther?.(message);
  }
}

export function operates(status: Status): boolean {
  return status.state === "live" && status.welcome.role === "operator";
}

/** A performer may monitor too, and gets only the `audience` fact for it. */
export function isBackstage(status: Status): boolean {
  return status.state === "live" && status.welcome.role !== "spectator";
}

function failure(message: string): Result {
  return { success: false, message, link: "" };
}
