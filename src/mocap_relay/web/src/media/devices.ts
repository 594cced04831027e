/** Opening a microphone or a camera, with a reason that a person can act on if it fails. */

type Device = "microphone" | "camera";

/** It is closed when the signal aborts. */
export async function openDevice(
  device: Device,
  wanted: MediaStreamConstraints,
  signal: AbortSignal,
  fail: (why: string) => void,
): Promise<MediaStream> {
  if (!isSecureContext) throw new Error(`the ${device} needs an https address, or localhost`);
  if (!navigator.mediaDevices) throw new Error(`this browser cannot use a ${device}`);
  const stream = await navigator.mediaDevices.getUserMedia(wanted).catch((error: Error) => {
    throw new Error(explain(device, error));
  });
  for (const track of stream.getTracks()) {
    track.onended = () => fail(`the ${device} was unplugged, or its permission withdrawn`);
    onAbort(signal, () => track.stop());
  }
  signal.throwIfAborted();
  return stream;
}

function explain(device: Device, { name, message }: Error): string {
  if (name === "NotAllowedError")
    return `the ${device} is blocked: allow it in this site's settings`;
  if (name === "NotFoundError") return `no ${device} was found`;
  if (name === "NotReadableError") return `the ${device} is in use by another program`;
  return `the ${device} would not open: ${message}`;
}

/** A device that is switched on and off, however the clicks and the browser's answers interleave. */
export abstract class Switch {
  private running: AbortController | null = null;

  constructor(private readonly tell: (message: string) => void) {}

  /** Cleans up on its signal, and calls `fail` if the device stops by itself. */
  protected abstract start(signal: AbortSignal, fail: (why: string) => void): Promise<void>;

  get on(): boolean {
    return this.running !== null;
  }

  set(on: boolean): void {
    if (on === this.on) return;
    this.running?.abort();
    const running = (this.running = on ? new AbortController() : null);
    if (!running) return;
    const fail = (why: string) => {
      if (running.signal.aborted) return;
      this.set(false);
      this.tell(why);
    };
    this.start(running.signal, fail).catch(({ message }: Error) => fail(message));
  }
}

/** Does this when the signal aborts, or now if it has. */
export function onAbort(signal: AbortSignal, action: () => void): void {
  if (signal.aborted) action();
  else signal.addEventListener("abort", action);
}
