/** The 22-joint rig that version 1 of the protocol carries. Parents come first. */

export const JOINTS = [
  "hips", "spine", "chest", "upper_chest", "neck", "head",
  "left_shoulder", "left_upper_arm", "left_lower_arm", "left_hand",
  "right_shoulder", "right_upper_arm", "right_lower_arm", "right_hand",
  "left_upper_leg", "left_lower_leg", "left_foot", "left_toes",
  "right_upper_leg", "right_lower_leg", "right_foot", "right_toes",
] as const;

export type JointName = (typeof JOINTS)[number];

export const PARENTS = [
  -1, 0, 1, 2, 3, 4, 3, 6, 7, 8, 3, 10, 11, 12, 0, 14, 15, 16, 0, 18, 19, 20,
] as const;

/** Each joint's index, by name. */
export const Joint = Object.fromEntries(JOINTS.map((name, index) => [name, index])) as Readonly<
  Record<JointName, number>
>;

export const Confidence = { lost: 0, inferred: 1, measured: 2 } as const;
