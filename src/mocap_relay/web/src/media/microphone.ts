/** The microphone, through a gate and the browser's Opus encoder. */

import { browser } from "../page/platform";
import { onAbort, openDevice, Switch } from "./devices";
import type { FromEncoder } from "./encoder.worker";
import { ENCODING, SAMPLE_RATE, SILENT } from "./format";
import type { VoiceFrame } from "./gate";
import { Gate } from "./gate";

const CLEANED = {
  channelCount: 1,
  echoCancellation: true,
  noiseSuppression: true,
  autoGainControl: true,
};

export interface MicrophoneOptions {
  /** `time` is the platform's. */
  send(time: number, level: number, opus: Uint8Array): void;
  tell(message: string): void;
}

export class Microphone extends Switch {
  /** Of what is being sent, in decibels below full scale. */
  level = SILENT;

  constructor(private readonly options: MicrophoneOptions) {
    super(options.tell);
  }

  protected async start(signal: AbortSignal, fail: (why: string) => void): Promise<void> {
    if (isSecureContext && !(await canEncode())) {
      throw new Error("this browser cannot send voice: it has no WebCodecs Opus encoder");
    }
    const stream = await openDevice("microphone", { audio: CLEANED }, signal, fail);
    const context = new AudioContext({ sampleRate: SAMPLE_RATE });
    onAbort(signal, () => void context.close());
    await context.audioWorklet.addModule(new URL("capture.js", location.href));
    signal.throwIfAborted();

    const encode = this.encoder(signal, fail);
    const gate = new Gate();
    const { latency = 0 } = stream.getAudioTracks()[0].getSettings() as { latency?: number };
    const capture = new AudioWorkletNode(context, "capture", {
      numberOfOutputs: 0,
      channelCount: 1,
      channelCountMode: "explicit",
    });
    capture.port.onmessage = ({ data }: MessageEvent<Omit<VoiceFrame, "level">>) => {
      const frames = gate.pass(
        data.samples,
        browser.now() - (context.currentTime - data.time) - latency,
      );
      this.level = frames.at(-1)?.level ?? SILENT;
      frames.forEach(encode);
    };
    context.createMediaStreamSource(stream).connect(capture);
    onAbort(signal, () => ([capture.port.onmessage, this.level] = [null, SILENT]));
  }

  private encoder(signal: AbortSignal, fail: (why: string) => void): (frame: VoiceFrame) => void {
    const worker = new Worker(new URL("encoder.js", location.href));
    worker.onmessage = ({ data }: MessageEvent<FromEncoder>) => {
      if ("failure" in data) fail(`the voice encoder failed: ${data.failure}`);
      else if (!signal.aborted) this.options.send(data.time, data.level, data.opus);
    };
    worker.onerror = ({ message }) =>
      fail(`the voice encoder failed: ${message ?? "it did not load"}`);
    onAbort(signal, () => worker.terminate());
    return (frame) => worker.postMessage(frame);
  }
}

async function canEncode(): Promise<boolean> {
  return "AudioEncoder" in window && !!(await AudioEncoder.isConfigSupported(ENCODING)).supported;
}
