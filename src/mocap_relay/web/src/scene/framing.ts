import { Box3, MathUtils, Matrix4, Vector3 } from "three";

const UP = new Vector3(0, 0, 1);
/** Metres of air around each point. */
const MARGIN = 0.55;
/** The share of the picture to fill, which leaves its edges to the overlays. */
const FILL = { across: 0.88, up: 0.84 };

/**
 * The nearest view of all the points from one side. `back` is a unit vector from the target
 * toward the camera, and `fov` is vertical, in degrees.
 */
export function frame(
  points: Vector3[],
  back: Vector3,
  fov: number,
  aspect: number,
): { target: Vector3; distance: number } {
  const toWorld = new Matrix4().lookAt(back, new Vector3(), UP);
  const toCamera = toWorld.clone().transpose();
  const local = points.map((point) => point.clone().applyMatrix4(toCamera));
  const slope = Math.tan(MathUtils.degToRad(fov) / 2);

  // Slide each pair of the frustum's planes in until they touch; the camera is where they meet.
  const fit = (axis: "x" | "y", spread: number) => {
    const high = Math.max(...local.map((point) => point[axis] + MARGIN + spread * point.z));
    const low = Math.min(...local.map((point) => point[axis] - MARGIN - spread * point.z));
    return { centre: (high + low) / 2, depth: (high - low) / (2 * spread) };
  };
  const across = fit("x", slope * aspect * FILL.across);
  const up = fit("y", slope * FILL.up);
  const middle = new Box3().setFromPoints(local).getCenter(new Vector3()).z;
  return {
    target: new Vector3(across.centre, up.centre, middle).applyMatrix4(toWorld),
    distance: Math.max(across.depth, up.depth) - middle,
  };
}
