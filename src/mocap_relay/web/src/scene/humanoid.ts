/** Finds which of a model's bones is which joint: a VRM says so, and a glTF's names tell. */

import type { VRM, VRMHumanBoneName } from "@pixiv/three-vrm";
import type { Object3D } from "three";

import type { JointName } from "../client";
import { Joint, JOINTS } from "../client";
import { FINGER_JOINTS } from "../client/expressions";

/** A bone or nothing for each of the rig's joints, then for the left fingers', then the right's. */
export type Humanoid = (Object3D | undefined)[];

export const SIDES = ["left", "right"] as const;
type Side = (typeof SIDES)[number];

export function fingerJoint(side: number, finger: number, knuckle = 0): number {
  return JOINTS.length + side * FINGER_JOINTS + 3 * finger + knuckle;
}

/** How a bone's name ends, less its side and number. Second choices come after all first ones. */
const LIMBS = {
  upper_arm: [/up(per)?arm$/, /arm$/, /shoulder$/],
  lower_arm: [/(fore|low(er)?)arm$|elbow$/],
  hand: [/wrist$/, /hand$/, /palm$/],
  shoulder: [/(clavicle|collar)$/, /shoulder$/],
  lower_leg: [/(low(er)?leg|calf|shin|knee)$/, /leg$/],
  upper_leg: [/(up(per)?leg|thigh)$/, /(leg|hip)$/],
  foot: [/ankle$/, /foot$/],
  toes: [/(toes?|toebase|ball)$/, /foot$/],
};
const CHOICES = 3;
const FINGERS = [["thumb"], ["index"], ["middle", "mid"], ["ring"], ["little", "pinky"]];
/** Words that mark a control, a helper or the end of a chain. */
const HELPERS = /^(twist|roll|end|tip|nub|ik|fk|pole|target|tweak|mch|org|ctrl|share|socket)$/;
const REQUIRED = /^(hips|head)$|_(arm|hand|leg|foot)$/;

interface Named {
  bone: Object3D;
  side?: Side;
  words: string[];
  stem: string;
  number: string;
}

/** Throws if there is no skeleton with a head and four limbs. */
export function findHumanoid(scene: Object3D, vrm?: VRM): Humanoid {
  const bones = vrm ? declared(vrm) : recognised(scene);
  const missing = JOINTS.filter((name, joint) => REQUIRED.test(name) && !bones[joint]);
  if (missing.length) {
    const names = missing.slice(0, 3).join(", ").replaceAll("_", " ");
    throw new Error(`no bone is named as its ${names}${missing.length > 3 ? " and more" : ""}`);
  }
  layOutSpine(bones);
  return bones;
}

/** From the root down to the node itself. */
export function lineage(node?: Object3D | null): Object3D[] {
  return node ? [...lineage(node.parent), node] : [];
}

function declared({ humanoid }: VRM): Humanoid {
  const fingers = SIDES.flatMap((side) => [
    ...["Metacarpal", "Proximal", "Distal"].map((bone) => `${side}Thumb${bone}`),
    ...["Index", "Middle", "Ring", "Little"].flatMap((finger) =>
      ["Proximal", "Intermediate", "Distal"].map((bone) => side + finger + bone),
    ),
  ]);
  const body = JOINTS.map((name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase()));
  return [...body, ...fingers].map(
    (name) => humanoid.getRawBoneNode(name as VRMHumanBoneName) ?? undefined,
  );
}

function recognised(scene: Object3D): Humanoid {
  // Parents come first, so the first match is the start of a limb that has several segments.
  const named = scene
    .getObjectsByProperty("isBone", true)
    .map(readName)
    .filter(({ words }) => !words.some((word) => HELPERS.test(word)));
  if (!named.length) throw new Error("it has no skeleton");
  const central = (ending: RegExp, number?: string) =>
    named.find(
      (each) => !each.side && ending.test(each.stem) && each.number === (number ?? each.number),
    );
  // Rigify numbers one spine from the hips to the head.
  const rigify = central(/spine$/, "006");
  const bones: Humanoid = [];
  bones[Joint.hips] = (central(/(hips?|pelvis)$/) ?? (rigify && central(/spine$/)))?.bone;
  bones[Joint.neck] = (central(/neck$/) ?? (rigify && central(/spine$/, "004")))?.bone;
  bones[Joint.head] = (central(/(?<!fore)head$/) ?? rigify)?.bone;

  SIDES.forEach((side, index) => {
    let free = named.filter((each) => each.side === side);
    for (let choice = 0; choice < CHOICES; choice++) {
      for (const [limb, endings] of Object.entries(LIMBS)) {
        const joint = Joint[`${side}_${limb}` as JointName];
        const match = !bones[joint] && free.find(({ stem }) => endings[choice]?.test(stem));
        if (!match) continue;
        bones[joint] = match.bone;
        free = free.filter(({ stem }) => stem !== match.stem);
      }
    }
    const hand = bones[Joint[`${side}_hand`]];
    const inHand = free.filter(({ bone }) => hand && lineage(bone).includes(hand));
    FINGERS.forEach((_, finger) => {
      const chain = inHand.filter((each) => isFinger(each, finger)).slice(0, 3);
      chain.forEach(({ bone }, knuckle) => (bones[fingerJoint(index, finger, knuckle)] = bone));
    });
  });
  return bones;
}

function isFinger({ words, stem, number }: Named, finger: number): boolean {
  if (finger > 0 && words.includes("metacarpal")) return false;
  // 3ds Max counts them: Finger0, Finger01 and Finger02 are the thumb.
  const counted = /^(bip)?finger$/.test(stem) && number.startsWith(String(finger));
  return counted || words.some((word) => FINGERS[finger].includes(word));
}

function readName(bone: Object3D): Named {
  // The loader drops the dots and colons from `name`, and with them the breaks between words.
  const name: string = bone.userData.name ?? bone.name;
  const parts = (name.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g) ?? []).map((part) =>
    part.toLowerCase(),
  );
  const words = parts.filter((part) => !/^(\d+|l|r|left|right)$/.test(part));
  return {
    bone,
    side: SIDES.find((side) => parts.includes(side) || parts.includes(side[0])),
    words,
    stem: words.join(""),
    number: parts.filter((part) => /\d/.test(part)).pop() ?? "",
  };
}

/** Spines have any number of bones, so ours are spread along whatever lies below the neck. */
function layOutSpine(bones: Humanoid): void {
  const path = lineage(bones[Joint.neck] ?? bones[Joint.head]).slice(0, -1);
  const above = path.includes(bones[Joint.hips]!) ? path.indexOf(bones[Joint.hips]!) + 1 : Infinity;
  const spine = path.slice(above);
  // One that carries both arms ends the spine, though an unnamed neck may follow it.
  const arms = lineage(bones[Joint.left_upper_arm]);
  while (spine.length > 1 && arms.includes(spine[0]) && !arms.includes(spine.at(-1)!)) spine.pop();
  bones[Joint.upper_chest] = spine.pop();
  bones[Joint.spine] = spine.shift();
  bones[Joint.chest] = spine[spine.length >> 1];
}
