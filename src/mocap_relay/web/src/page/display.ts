/** The canvas and its renderer, at the best quality that this machine keeps up with. */

import type { Camera, Scene } from "three";
import { NeutralToneMapping, WebGLRenderer } from "three";

import type { Quality, QualityName } from "../scene/quality";
import { Governor, QUALITIES } from "../scene/quality";
import type { OrbitCamera } from "./camera";

export class Display {
  readonly renderer: WebGLRenderer;
  width = 0;
  height = 0;
  readonly inSoftware = rendersInSoftware();
  private readonly governor: Governor;
  private lastFrame: WebGLSync | null = null;

  /** Throws if the browser has no WebGL 2. A `pinned` quality is never lowered. */
  constructor(
    private readonly canvas: HTMLCanvasElement,
    private readonly pinned: QualityName | null,
  ) {
    const first = pinned ?? (this.inSoftware ? "low" : "high");
    this.governor = new Governor(first);
    this.renderer = new WebGLRenderer({ canvas, antialias: QUALITIES[first].pixelRatio >= 1 });
    this.renderer.toneMapping = NeutralToneMapping;
    this.renderer.shadowMap.enabled = true;
  }

  get quality(): Quality {
    return QUALITIES[this.governor.quality];
  }

  get inHeadset(): boolean {
    return this.renderer.xr.isPresenting;
  }

  /**
   * Whether a software renderer is still drawing the last frame. More frames would queue up until
   * they blocked this thread, and with it the socket.
   */
  get busy(): boolean {
    const { gl, lastFrame } = this;
    return lastFrame !== null && gl.getSyncParameter(lastFrame, gl.SYNC_STATUS) === gl.UNSIGNALED;
  }

  /** Starts a frame, `elapsed` seconds after the last: follows the window's size and the pace. */
  prepare(camera: OrbitCamera, elapsed: number): void {
    if (!this.pinned) this.governor.frame(elapsed);
    if (this.inHeadset) return; // It chooses its own size.
    const { canvas, renderer } = this;
    const width = Math.max(1, canvas.clientWidth);
    const height = Math.max(1, canvas.clientHeight);
    const ratio = Math.min(devicePixelRatio, this.quality.pixelRatio);
    if (width !== this.width || height !== this.height || ratio !== renderer.getPixelRatio()) {
      [this.width, this.height] = [width, height];
      renderer.setDrawingBufferSize(width, height, ratio);
      camera.resize(width, height);
    }
    if (canvas.dataset.quality !== this.governor.quality)
      canvas.dataset.quality = this.governor.quality;
  }

  draw(scene: Scene, camera: Camera): void {
    this.renderer.render(scene, camera);
    if (!this.inSoftware) return;
    this.gl.deleteSync(this.lastFrame);
    this.lastFrame = this.gl.fenceSync(this.gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
  }

  private get gl(): WebGL2RenderingContext {
    return this.renderer.getContext() as WebGL2RenderingContext;
  }
}

/** Antialiasing is chosen before the first frame, so this cannot wait for a measurement. */
function rendersInSoftware(): boolean {
  const probe = document.createElement("canvas").getContext("webgl2");
  const info = probe?.getExtension("WEBGL_debug_renderer_info");
  const name = info ? String(probe?.getParameter(info.UNMASKED_RENDERER_WEBGL)) : "";
  probe?.getExtension("WEBGL_lose_context")?.loseContext();
  return /swiftshader|llvmpipe|software|basic render/i.test(name);
}
