/** A FIBA half court, in metres. The origin is under the ring's centre, and play runs toward +x. */

export const RING = { height: 3.048, innerRadius: 0.225, tube: 0.01, netLength: 0.42 };
export const BOARD = { x: 0.375, width: 1.8, height: 1.05, bottom: 2.9, thickness: 0.03 };
/** The rectangle on the board. The top of its lowest line is level with the ring. */
export const TARGET = { width: 0.59, height: 0.45 };

export const COURT = {
  line: 0.05,
  endLine: 1.575,
  length: 14,
  halfWidth: 7.5,
  laneLength: 5.8,
  laneHalfWidth: 2.45,
  circle: 1.8,
  threePoints: 6.75,
  corner: 6.6,
  noCharge: 1.25,
};
