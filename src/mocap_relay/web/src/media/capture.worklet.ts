/** On the audio thread: cuts the microphone into frames, each with the time of its first sample. */

import { FRAME_SAMPLES, SAMPLE_RATE } from "./format";

declare const currentFrame: number;
declare function registerProcessor(name: string, processor: unknown): void;
declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}

class Capture extends AudioWorkletProcessor {
  private readonly samples = new Float32Array(FRAME_SAMPLES);
  private filled = 0;

  process([[input]]: Float32Array[][]): boolean {
    input?.forEach((sample, i) => {
      this.samples[this.filled++] = sample;
      if (this.filled < FRAME_SAMPLES) return;
      const time = (currentFrame + i + 1 - FRAME_SAMPLES) / SAMPLE_RATE;
      this.port.postMessage({ samples: this.samples, time });
      this.filled = 0;
    });
    return true;
  }
}

registerProcessor("capture", Capture);
