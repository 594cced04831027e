/** The webcam, cropped to a face. Its preview is exactly what others are sent. */

import { browser } from "../page/platform";
import { onAbort, openDevice, Switch } from "./devices";
import type { Box } from "./portrait";
import { cropFor, PORTRAIT, restAfter } from "./portrait";

const WANTED = {
  facingMode: "user",
  width: { ideal: 640 },
  height: { ideal: 480 },
  frameRate: { ideal: 15 },
};
const QUALITIES = [0.6, 0.3, 0.1];
/** Seconds. */
const SEARCH_INTERVAL = 0.25;
const CROP_HALF_LIFE = 0.2;

declare const FaceDetector:
  | (new (options: object) => { detect(image: HTMLVideoElement): Promise<{ boundingBox: Box }[]> })
  | undefined;

export interface WebcamOptions {
  preview: HTMLElement;
  /** `time` is the platform's. */
  send(time: number, jpeg: Uint8Array): void;
  tell(message: string): void;
}

export class Webcam extends Switch {
  private readonly canvas = Object.assign(document.createElement("canvas"), {
    width: PORTRAIT.width,
    height: PORTRAIT.height,
  });
  private video: HTMLVideoElement | null = null;
  private face: Box | null = null;
  private crop: Box | null = null;
  private takenAt = -Infinity;
  private rest = 0;

  constructor(private readonly options: WebcamOptions) {
    super(options.tell);
  }

  /** Sends a picture if one is due. */
  tick(now: number): void {
    const { video } = this;
    if (!video?.videoWidth || now < this.takenAt + this.rest) return;
    const wanted = cropFor(video.videoWidth, video.videoHeight, this.face);
    const crop = (this.crop ??= wanted);
    const share = 1 - 0.5 ** ((now - this.takenAt) / CROP_HALF_LIFE);
    for (const key of ["x", "y", "width", "height"] as const)
      crop[key] += (wanted[key] - crop[key]) * share;
    const pen = this.canvas.getContext("2d", { willReadFrequently: true })!;
    pen.imageSmoothingQuality = "high";
    pen.drawImage(
      video,
      crop.x,
      crop.y,
      crop.width,
      crop.height,
      0,
      0,
      PORTRAIT.width,
      PORTRAIT.height,
    );
    const jpeg = this.compress();
    [this.takenAt, this.rest] = [now, restAfter(jpeg?.length ?? 0, browser.now() - now)];
    if (jpeg) this.options.send(now, jpeg);
  }

  protected async start(signal: AbortSignal, fail: (why: string) => void): Promise<void> {
    const srcObject = await openDevice("camera", { video: WANTED }, signal, fail);
    const video = Object.assign(document.createElement("video"), {
      srcObject,
      muted: true,
      playsInline: true,
    });
    await video.play();
    this.video = video;
    this.options.preview.prepend(this.canvas);
    onAbort(signal, () => {
      this.video = this.face = this.crop = null;
      this.canvas.remove();
    });
    // Some systems have the class and no detector behind it. The centre crop stays.
    this.followFace(video, signal).catch(() => (this.face = null));
  }

  private async followFace(video: HTMLVideoElement, signal: AbortSignal): Promise<void> {
    if (typeof FaceDetector === "undefined") return;
    const detector = new FaceDetector({ fastMode: true, maxDetectedFaces: 1 });
    while (!signal.aborted) {
      const [found] = await detector.detect(video);
      if (found && !signal.aborted) this.face = found.boundingBox;
      await new Promise((resolve) => setTimeout(resolve, 1000 * SEARCH_INTERVAL));
    }
  }

  private compress(): Uint8Array | null {
    for (const quality of QUALITIES) {
      // `toBlob` waits for the page to be idle, which one that draws a stage seldom is.
      const bytes = atob(this.canvas.toDataURL("image/jpeg", quality).split(",")[1]);
      if (bytes.length <= PORTRAIT.mostBytes)
        return Uint8Array.from(bytes, (byte) => byte.charCodeAt(0));
    }
    return null;
  }
}
