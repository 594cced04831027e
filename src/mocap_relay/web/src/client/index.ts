/** The client's public names. It needs neither the DOM nor three.js. */

export { Client, type ClientOptions, type Status } from "./client";
export type {
  Arena,
  Interest,
  Member,
  Missed,
  Refusal,
  Score,
  ShowEvent,
  Triple,
} from "./messages";
export { asTriple } from "./messages";
export type { Platform, Socket, SocketListener } from "./platform";
export { Pose } from "./pose";
export { Confidence, Joint, type JointName, JOINTS, PARENTS } from "./rig";
export { Track } from "./track";
export { type Figure, World } from "./world";
