/** Voice as the protocol carries it. */

export const SAMPLE_RATE = 48_000;
export const FRAME_SECONDS = 0.02;
export const FRAME_SAMPLES = 960;
export const OPUS = { codec: "opus", sampleRate: SAMPLE_RATE, numberOfChannels: 1 };
export const ENCODING = {
  ...OPUS,
  bitrate: 24_000,
  opus: { frameDuration: 20_000, application: "voip" },
};

export const SILENT = 127;

/** RMS in whole decibels below full scale. */
export function levelOf(samples: Float32Array): number {
  const power = samples.reduce((sum, sample) => sum + sample * sample, 0) / samples.length;
  return Math.max(0, Math.min(SILENT, Math.round(-10 * Math.log10(power))));
}

/** How far a mouth opens for a level, from 0 to 1. */
export function openingFor(level: number): number {
  return Math.max(0, Math.min(1, (48 - level) / 30));
}
