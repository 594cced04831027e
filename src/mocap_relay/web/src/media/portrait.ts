/** The geometry of face pictures: what to crop, how often to send, and whose to ask for. */

import type { Camera } from "three";
import { Vector3 } from "three";

import type { Performer } from "../scene/stage";

export const PORTRAIT = { width: 80, height: 120, mostBytes: 4000 };

/** Under the gateway's 150 kbit/s, with room for the headers. */
const BYTES_A_SECOND = 17_000;
const MOST_A_SECOND = 12;
/** Reading a frame can wait on a busy graphics card, and would hold up the body and the voice. */
const EFFORT = { share: 0.1, longestRest: 2 };
/** The crop's height: for a face's box, and with no face found, for the frame's. */
const CROP = { face: 1.45, frame: 0.7 };
/** Metres. Beyond this a face is a few pixels. */
const FARTHEST = 8;
/** The cosine of the most that a face may be turned away. */
const FACING = 0.15;

export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** A portrait's shape inside the frame, around the face if one was found. */
export function cropFor(width: number, height: number, face: Box | null): Box {
  const aspect = PORTRAIT.width / PORTRAIT.height;
  const tall = Math.min(
    face ? CROP.face * face.height : CROP.frame * height,
    height,
    width / aspect,
  );
  const wide = tall * aspect;
  const around = face ?? { x: 0, y: 0, width, height };
  const inside = (start: number, room: number) => Math.max(0, Math.min(start, room));
  return {
    x: inside(around.x + (around.width - wide) / 2, width - wide),
    y: inside(around.y + (around.height - tall) / 2, height - tall),
    width: wide,
    height: tall,
  };
}

/** Seconds from a picture of this many bytes, which took this long to make, to the next. */
export function restAfter(bytes: number, spent = 0): number {
  const breather = Math.min(spent / EFFORT.share, EFFORT.longestRest);
  return Math.max(1 / MOST_A_SECOND, bytes / BYTES_A_SECOND, breather);
}

/** Those who are near, in view and facing the camera, nearest first. */
export function facesInView(
  people: Pick<Performer, "name" | "head" | "gaze">[],
  camera: Camera,
): string[] {
  const eye = new Vector3().setFromMatrixPosition(camera.matrixWorld);
  return people
    .filter(({ head, gaze }) => {
      const toEye = eye.clone().sub(head);
      const { x, y, z } = head.clone().project(camera);
      const inView = Math.max(Math.abs(x), Math.abs(y)) < 1.2 && Math.abs(z) < 1;
      return inView && toEye.length() < FARTHEST && toEye.normalize().dot(gaze) > FACING;
    })
    .sort((a, b) => a.head.distanceTo(eye) - b.head.distanceTo(eye))
    .map(({ name }) => name);
}
