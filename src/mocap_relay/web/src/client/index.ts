/** The client's public names. It needs neither the DOM nor three.js. */

export { Client, type ClientOptions, type Status } from "./client";
export { Media, type MediaOptions, type Voice } from "./media";
export type {
  Arena,
  Channel,
  Interest,
  Member,
  Missed,
  Place,
  Presence,
  Reaction,
  Refusal,
  Score,
  ShowEvent,
  Triple,
  You,
} from "./messages";
export { asTriple, CHANNELS, REACTIONS } from "./messages";
export type { Placement, Trackers } from "./named";
export type { Platform, Socket, SocketListener } from "./platform";
export { Pose } from "./pose";
export { Confidence, Joint, type JointName, JOINTS, PARENTS } from "./rig";
export { Track } from "./track";
export { type Figure, World } from "./world";
