/** The models in use, by name. Each is fetched when it is first asked for, and freed when idle. */

import type { AssetFolder } from "./asset-folder";
import { Unavailable } from "./asset-folder";
import type { Model } from "./model";

const FALLBACKS = { avatar: "a mannequin", stage: "a bare stage", model: "a plain shape" };
export type Use = keyof typeof FALLBACKS;

/** Seconds for which an idle model is kept, and between tries for one that is unavailable. */
const PATIENCE = 30;

interface Entry {
  model: Model | null;
  askedAt: number;
  retryAt: number;
  failure?: unknown;
}

export class Library {
  private readonly entries = new Map<string, Entry>();
  /** As `use name`. A statue that is no avatar may still be a prop. */
  private readonly refused = new Set<string>();
  private readonly reported = new Set<string>();
  private now = 0;

  constructor(
    private readonly folder: AssetFolder | null,
    private readonly onTrouble?: (message: string) => void,
  ) {}

  /** Ask at each frame while it is wanted. It is `null` until it has loaded, or if it cannot. */
  get(name: string, use: Use): Model | null {
    if (!name || !this.folder || this.refused.has(`${use} ${name}`)) return null;
    const entry = this.entries.get(name) ?? { model: null, askedAt: 0, retryAt: -Infinity };
    this.entries.set(name, entry);
    entry.askedAt = this.now;
    if (this.now >= entry.retryAt) void this.load(name, entry, this.folder);
    if (entry.failure) this.report(name, use, entry.failure);
    return entry.model;
  }

  failed(name: string, use: Use): boolean {
    return this.refused.has(`${use} ${name}`) || Boolean(this.entries.get(name)?.failure);
  }

  /** For a model that loaded, but turns out to be of no such use. */
  refuse(name: string, use: Use, cause: unknown): void {
    this.refused.add(`${use} ${name}`);
    this.report(name, use, cause);
  }

  /** Call it after each frame's requests. */
  sweep(now: number): void {
    for (const [name, { model, askedAt }] of this.entries) {
      if (this.now - askedAt <= PATIENCE) continue;
      model?.dispose();
      this.entries.delete(name);
    }
    this.now = now;
  }

  private async load(name: string, entry: Entry, folder: AssetFolder): Promise<void> {
    entry.retryAt = Infinity;
    try {
      const [bytes, { Model }] = await Promise.all([folder.fetch(name), import("./model")]);
      entry.model = await Model.parse(bytes, name, folder);
      entry.failure = undefined;
      if (this.entries.get(name) !== entry) entry.model.dispose();
    } catch (error) {
      entry.failure = error;
      if (error instanceof Unavailable) entry.retryAt = this.now + PATIENCE;
    }
  }

  private report(name: string, use: Use, cause: unknown): void {
    if (this.reported.has(`${use} ${name}`)) return;
    this.reported.add(`${use} ${name}`);
    const why = cause instanceof Error ? cause.message : String(cause);
    this.onTrouble?.(
      `The ${use} ${name} cannot be shown: ${why}. You see ${FALLBACKS[use]} instead.`,
    );
  }
}
