/** Decodes face pictures for the stage, and forgets those that have stopped coming. */

/** Seconds. */
const FORGET_AFTER = 3;

export class Pictures {
  private readonly receivedAt = new Map<string, number>();
  private readonly decoding = new Set<string>();

  constructor(private readonly shown: Map<string, ImageBitmap>) {}

  async take(name: string, jpeg: Uint8Array, now: number): Promise<void> {
    if (this.decoding.has(name)) return;
    this.decoding.add(name);
    const blob = new Blob([jpeg.slice()], { type: "image/jpeg" });
    const picture = await createImageBitmap(blob).catch(() => null);
    this.decoding.delete(name);
    if (!picture) return;
    this.shown.get(name)?.close();
    this.shown.set(name, picture);
    this.receivedAt.set(name, now);
  }

  forgetOld(now: number): void {
    for (const [name, time] of this.receivedAt) {
      if (now - time < FORGET_AFTER) continue;
      this.shown.get(name)?.close();
      this.shown.delete(name);
      this.receivedAt.delete(name);
    }
  }
}
