/** What one frame of WebXR says of a controller or a tracked hand. */

import type { Frame, Side } from "./frames";
import { fromXr, wristOfGrip, wristOfHand } from "./frames";

/** Of the `xr-standard` gamepad. The lower and upper buttons are A and B, or X and Y. */
const BUTTON = { trigger: 0, squeeze: 1, lower: 4, upper: 5 };
/** Metres between the tips of thumb and index finger. */
const PINCH = { closes: 0.02, opens: 0.04 };

/** Frames are in the play area. */
export interface Controller {
  wrist: Frame;
  fist: Frame;
  pointer: Frame;
  gripping: boolean;
  lower: boolean;
  upper: boolean;
  stick: { forward: number; left: number };
}

/** Null while it is not tracked. */
export function readController(
  frame: XRFrame,
  space: XRReferenceSpace,
  side: Side,
  wasGripping: boolean,
): Controller | null {
  const source = [...frame.session.inputSources].find(({ handedness }) => handedness === side);
  if (!source) return null;
  const { hand, gripSpace, targetRaySpace, gamepad } = source;
  const posed = (where?: XRSpace) => frameOf(where && frame.getPose(where, space));
  const joint = (name: XRHandJoint) => {
    const where = hand?.get(name);
    return frameOf(where && frame.getJointPose?.(where, space));
  };
  const pointer = posed(targetRaySpace);

  if (hand) {
    const [wrist, thumb, index] = [joint("wrist"), joint("thumb-tip"), joint("index-finger-tip")];
    if (!wrist || !thumb || !index) return null;
    const gap = thumb.position.distanceTo(index.position);
    return {
      wrist: wristOfHand(wrist, side),
      fist: { position: thumb.position, rotation: wrist.rotation },
      pointer: pointer ?? wrist,
      gripping: gap < (wasGripping ? PINCH.opens : PINCH.closes),
      lower: false,
      upper: false,
      stick: { forward: 0, left: 0 },
    };
  }

  const fist = posed(gripSpace);
  if (!fist) return null;
  const pressed = (button: number) => gamepad?.buttons[button]?.pressed ?? false;
  // A controller without a stick has a touchpad, in the first two axes. Others may follow the four.
  const [right = 0, back = 0] = gamepad?.axes.slice(0, 4).slice(-2) ?? [];
  return {
    wrist: wristOfGrip(fist, side),
    fist,
    pointer: pointer ?? fist,
    gripping: pressed(BUTTON.squeeze) || pressed(BUTTON.trigger),
    lower: pressed(BUTTON.lower),
    upper: pressed(BUTTON.upper),
    stick: { forward: -back, left: -right },
  };
}

export function frameOf(pose: XRPose | null | undefined): Frame | null {
  return pose ? fromXr(pose.transform.position, pose.transform.orientation) : null;
}
