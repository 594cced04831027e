/** The page's panels cannot be seen in a headset, so this floats before the eyes instead. */

import { CanvasTexture, Mesh, MeshBasicMaterial, PlaneGeometry, SRGBColorSpace } from "three";

const PIXELS = { width: 1024, row: 56, gap: 6, padding: 20 };
const MOST_LINES = 4;
/** Metres, in the camera's frame: far enough to focus on, and under the action. */
const PLACE = { width: 1.3, below: 0.55, ahead: 1.3 };
const SECONDS_SHOWN = 8;

export class Sign extends Mesh<PlaneGeometry, MeshBasicMaterial> {
  private readonly pen: CanvasRenderingContext2D;
  private lines: { topic: string; text: string; until: number }[] = [];
  private written = "";

  constructor() {
    const canvas = document.createElement("canvas");
    canvas.width = PIXELS.width;
    canvas.height = (MOST_LINES + 2) * PIXELS.row;
    const map = Object.assign(new CanvasTexture(canvas), { colorSpace: SRGBColorSpace });
    super(
      new PlaneGeometry(PLACE.width, (PLACE.width * canvas.height) / canvas.width),
      new MeshBasicMaterial({
        map,
        transparent: true,
        depthTest: false,
        toneMapped: false,
        fog: false,
      }),
    );
    this.pen = canvas.getContext("2d")!;
    this.position.set(0, -PLACE.below, -PLACE.ahead);
    this.renderOrder = Number.MAX_SAFE_INTEGER;
  }

  /** Replaces any line on the same topic. */
  post(text: string, now: number, topic = text): void {
    const others = this.lines.filter((line) => line.topic !== topic);
    this.lines = [...others, { topic, text, until: now + SECONDS_SHOWN }].slice(-MOST_LINES);
  }

  update(recording: boolean, standing: string, now: number): void {
    const rows = [
      ...(recording ? [{ text: "● Recording", ground: "#d81f3c" }] : []),
      { text: standing, ground: "#0b101d80" },
      ...this.lines
        .filter(({ until }) => until > now)
        .map(({ text }) => ({ text, ground: "#0b101dd0" })),
    ].filter(({ text }) => text);
    if (JSON.stringify(rows) === this.written) return;
    this.written = JSON.stringify(rows);

    const { pen } = this;
    const { width, row, gap, padding } = PIXELS;
    pen.clearRect(0, 0, width, pen.canvas.height);
    pen.font = "600 32px system-ui, sans-serif";
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    rows.forEach(({ text, ground }, n) => {
      const fitted = this.fit(text, width - 2 * padding);
      const span = pen.measureText(fitted).width + 2 * padding;
      pen.fillStyle = ground;
      pen.beginPath();
      pen.roundRect((width - span) / 2, n * row, span, row - gap, 14);
      pen.fill();
      pen.fillStyle = "white";
      pen.fillText(fitted, width / 2, n * row + (row - gap) / 2);
    });
    this.material.map!.needsUpdate = true;
  }

  private fit(text: string, room: number): string {
    const share = room / this.pen.measureText(text).width;
    const letters = [...text];
    return share >= 1
      ? text
      : `${letters.slice(0, Math.floor(0.95 * share * letters.length)).join("")}…`;
  }
}
