export interface Quality {
  /** Most drawn pixels for each CSS pixel, along a side. */
  pixelRatio: number;
  shadowSize: number;
  /** Of the mannequins, from 0 to 1. */
  detail: number;
  /** The most that are drawn. Their other wearers are mannequins. */
  avatars: number;
}

/** Best first. */
export const QUALITIES = {
  high: { pixelRatio: 2, shadowSize: 2048, detail: 1, avatars: 24 },
  medium: { pixelRatio: 1, shadowSize: 2048, detail: 1, avatars: 16 },
  low: { pixelRatio: 0.75, shadowSize: 1024, detail: 0.5, avatars: 8 },
  lowest: { pixelRatio: 0.5, shadowSize: 0, detail: 0.25, avatars: 4 },
} satisfies Record<string, Quality>;

export type QualityName = keyof typeof QUALITIES;

const NAMES = Object.keys(QUALITIES) as QualityName[];
/** Seconds. A little over a frame at 30 Hz, which is all that a phone saving power gives. */
const SLOW_FRAME = 0.04;
const WINDOW = { seconds: 1.5, frames: 5 };

export function isQualityName(name: string | null): name is QualityName {
  return NAMES.includes(name as QualityName);
}

/** Steps the quality down while frames come slowly. It never steps up, so it cannot oscillate. */
export class Governor {
  private gaps: number[] = [];
  private total = 0;

  constructor(public quality: QualityName) {}

  /** Takes the seconds since the last frame. */
  frame(gap: number): void {
    this.gaps.push(gap);
    this.total += gap;
    if (this.total < WINDOW.seconds || this.gaps.length < WINDOW.frames) return;
    // The median ignores a shader being compiled, or a spell in a hidden tab.
    const median = this.gaps.sort((a, b) => a - b)[this.gaps.length >> 1];
    if (median > SLOW_FRAME) this.quality = NAMES[NAMES.indexOf(this.quality) + 1] ?? this.quality;
    this.gaps = [];
    this.total = 0;
  }
}
