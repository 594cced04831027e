/** What all binary messages have in common. */

/** The first byte. */
export const Kind = {
  state: 1,
  maskedState: 2,
  trackers: 3,
  acknowledgement: 5,
  voice: 6,
  picture: 7,
  hands: 8,
  face: 9,
  move: 10,
} as const;

export const TICKS_PER_SECOND = 10_000;

export type Bytes = Uint8Array<ArrayBuffer>;

/** An unsigned integer as `size` bytes. */
export function littleEndian(value: number, size: number): number[] {
  return Array.from({ length: size }, (_, i) => Math.floor(value / 256 ** i) % 256);
}
