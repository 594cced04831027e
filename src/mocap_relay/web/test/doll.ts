/** A skinned figure of boxes, saved in the ways that different tools save one. */

import { Matrix4, Quaternion, Vector3 } from "three";

import { JOINTS, PARENTS, Pose } from "../src/client";
import { boxCorners, GltfWriter } from "./gltf-writer";
import { seeded } from "./support";

const arm = (side: number) => [
  [0, 0.03 * side, 0.11],
  ...[0.15, 0.29, 0.26].map((y) => [0, y * side, 0]),
];
const leg = (side: number) => [
  [0, 0.09 * side, -0.04],
  [0, 0, -0.42],
  [0, 0, -0.41],
  [0.14, 0, -0.06],
];
const spine = [0, 0.1, 0.13, 0.13, 0.17, 0.1].map((rise) => [0, 0, rise]);
/** The rig's 1.75 m T-pose: each joint from its parent. The hips are 0.95 m up. */
const OFFSETS = [...spine, ...arm(1), ...arm(-1), ...leg(1), ...leg(-1)];

/** A performer at (x, 1), with each joint's rotation vector from `turn`. */
export function performer(scale = 1, x = 2, turn = (_joint: number) => [0, 0, 0]): Pose {
  const pose = new Pose(JOINTS.length);
  pose.bones = Float32Array.from(OFFSETS.flat(), (metres) => metres * scale);
  pose.confidences = new Uint8Array(JOINTS.length).fill(2);
  pose.positions.set([x, 1, 0.95 * scale]);
  JOINTS.forEach((_, joint) => pose.attach(joint, ...(turn(joint) as [number, number, number])));
  return pose;
}

const FINGERS = ["thumb", "index", "middle", "ring", "little"];
/** The rig's joints, then the left fingers' and the right's. */
export const SKELETON = [
  ...JOINTS.map((name, i) => ({
    name: name as string,
    parent: PARENTS[i] as number,
    offset: OFFSETS[i],
  })),
  ...[1, -1].flatMap((y, side) =>
    Array.from({ length: 15 }, (_, i) => ({
      name: `${side ? "right" : "left"}_${FINGERS[Math.floor(i / 3)]}${(i % 3) + 1}`,
      parent: i % 3 ? 21 + 15 * side + i : 9 + 4 * side,
      offset: i % 3 ? [0, 0.03 * y, 0] : [0.04 - (0.02 * i) / 3, 0.09 * y, 0],
    })),
  ),
];

/** A tool's names for the spine, then for the left limbs. `#` is the side, and `%` the knuckle. */
const NAMINGS = {
  mixamo: [
    "mixamorig:",
    ["Left", "Right"],
    "Hips Spine Spine1 Spine2 Neck Head #Shoulder #Arm #ForeArm #Hand #UpLeg #Leg #Foot #ToeBase",
    "#HandThumb% #HandIndex% #HandMiddle% #HandRing% #HandPinky%",
  ],
  unreal: [
    "",
    ["l", "r"],
    "pelvis spine_01 spine_02 spine_03 neck_01 head clavicle_# upperarm_# lowerarm_# hand_# thigh_# calf_# foot_# ball_#",
    "thumb_0%_# index_0%_# middle_0%_# ring_0%_# pinky_0%_#",
  ],
  vroid: [
    "J_Bip_",
    ["L", "R"],
    "C_Hips C_Spine C_Chest C_UpperChest C_Neck C_Head #_Shoulder #_UpperArm #_LowerArm #_Hand #_UpperLeg #_LowerLeg #_Foot #_ToeBase",
    "#_Thumb% #_Index% #_Middle% #_Ring% #_Little%",
  ],
  rigify: [
    "DEF-",
    ["L", "R"],
    "spine spine.001 spine.002 spine.003 spine.004 spine.006 shoulder.# upper_arm.# forearm.# hand.# thigh.# shin.# foot.# toe.#",
    "thumb.0%.# f_index.0%.# f_middle.0%.# f_ring.0%.# f_pinky.0%.#",
  ],
  smpl: [
    "",
    ["left", "right"],
    "pelvis spine1 spine2 spine3 neck head #_collar #_shoulder #_elbow #_wrist #_hip #_knee #_ankle #_foot",
    "#_thumb% #_index% #_middle% #_ring% #_pinky%",
  ],
} as const;
export type Naming = keyof typeof NAMINGS;
export const NAMING_NAMES = Object.keys(NAMINGS) as Naming[];

function namesIn(naming: Naming): string[] {
  const [prefix, sides, body, fingers] = NAMINGS[naming];
  const words = body.split(" ");
  const knuckles = fingers
    .split(" ")
    .flatMap((name) => [..."123"].map((k) => name.replace("%", k)));
  const both = (names: string[]) =>
    sides.flatMap((side) => names.map((name) => name.replace("#", side)));
  return [
    ...words.slice(0, 6),
    ...[words.slice(6, 10), words.slice(10), knuckles].flatMap(both),
  ].map((name) => prefix + name);
}

export interface Build {
  /** Without one, the bones have only numbers. */
  naming?: Naming;
  vrm?: 0 | 1;
  /** Arms down, elbows and fingers bent, and legs apart. */
  aPose?: boolean;
  /** Radians about the file's +Y, from facing +Z. */
  facing?: number;
  /** The armature's scale: 0.01 has bones in centimetres. */
  unit?: number;
  size?: number;
  /** Of the legs' length. */
  legs?: number;
  without?: string[];
  /** Bones that hang from the armature itself. */
  loose?: string[];
}

/** The morph target lowers the head's box by this many metres, at size 1. */
export const JAW_DROP = 0.05;
const [X, Y, Z] = [new Vector3(1, 0, 0), new Vector3(0, 1, 0), new Vector3(0, 0, 1)];
const about = (axis: Vector3, angle: number) => new Quaternion().setFromAxisAngle(axis, angle);

/** `vertices` gives each one's joint, and its offset from that joint in the T-pose at size 1. */
export function doll(build: Build) {
  const { vrm, size = 1, unit = 1, legs = 1, without = [], loose = [] } = build;
  const facing = build.facing ?? (vrm === 0 ? Math.PI : 0);
  const toFile = new Matrix4().makeRotationY(facing).multiply(new Matrix4().makeBasis(Z, X, Y));
  const offsets = SKELETON.map(({ name, offset }) =>
    new Vector3(...offset).multiplyScalar(/lower_leg|foot/.test(name) ? legs : 1),
  );
  const frames: Matrix4[] = [];
  SKELETON.forEach(({ name, parent }, joint) => {
    const start = toFile.clone().scale(new Vector3(size, size, size));
    const local = new Matrix4().makeRotationFromQuaternion(
      build.aPose ? aPose(name) : new Quaternion(),
    );
    local.setPosition(joint ? offsets[joint] : new Vector3(0, 0, 0.12 + 0.83 * legs));
    frames.push((frames[parent] ?? start).clone().multiply(local));
  });
  // Each bone's own axes point anywhere.
  const random = seeded(7);
  const rests = frames.map((frame) => {
    const turn = new Quaternion(...[0, 0, 0, 0].map(() => random() - 0.5)).normalize();
    return new Matrix4().compose(
      new Vector3().setFromMatrixPosition(frame),
      turn,
      new Vector3(unit, unit, unit),
    );
  });

  const file = new GltfWriter();
  const armature = new Matrix4().makeRotationX(Math.PI / 2).scale(new Vector3(unit, unit, unit));
  const kept = SKELETON.flatMap(({ name }, joint) => (without.includes(name) ? [] : [joint]));
  const node = (joint: number) => 2 + kept.indexOf(joint);
  const { nodes } = file.json;
  nodes.push({ name: "Armature", matrix: armature.toArray(), children: [1] }, { mesh: 0, skin: 0 });
  for (const joint of kept) {
    let parent = loose.includes(SKELETON[joint].name) ? -1 : SKELETON[joint].parent;
    while (parent >= 0 && !kept.includes(parent)) parent = SKELETON[parent].parent;
    const matrix = (rests[parent] ?? armature).clone().invert().multiply(rests[joint]).toArray();
    nodes.push({ name: build.naming ? namesIn(build.naming)[joint] : `bone ${joint}`, matrix });
    (nodes[parent < 0 ? 0 : node(parent)].children ??= []).push(node(joint));
  }

  const vertices = kept.flatMap((joint) =>
    flesh(joint, offsets).map((offset) => ({ joint, offset })),
  );
  const drop = new Vector3(0, -JAW_DROP * size, 0);
  const attributes = {
    POSITION: file.points(
      vertices.map(({ joint, offset }) => offset.clone().applyMatrix4(frames[joint])),
    ),
    NORMAL: file.points(
      vertices.map(({ joint, offset }) => offset.clone().transformDirection(frames[joint])),
    ),
    JOINTS_0: file.accessor(
      "VEC4",
      vertices.flatMap(({ joint }) => [kept.indexOf(joint), 0, 0, 0]),
      true,
    ),
    WEIGHTS_0: file.accessor(
      "VEC4",
      vertices.flatMap(() => [1, 0, 0, 0]),
    ),
  };
  const indices = file.accessor("SCALAR", [...vertices.keys()], true);
  const jaw = file.points(
    vertices.map(({ joint }) => (JOINTS[joint] === "head" ? drop : new Vector3())),
  );
  const binds = file.accessor(
    "MAT4",
    kept.flatMap((joint) => rests[joint].clone().invert().toArray()),
  );
  Object.assign(file.json, {
    skins: [{ joints: kept.map(node), inverseBindMatrices: binds }],
    materials: [{ pbrMetallicRoughness: { baseColorFactor: [0, 1, 0, 1], metallicFactor: 0 } }],
    meshes: [
      {
        primitives: [{ attributes, indices, material: 0, targets: [{ POSITION: jaw }] }],
        extras: { targetNames: [vrm === undefined ? "blendShape1.JawOpen" : "target 0"] },
      },
    ],
  });
  if (vrm !== undefined)
    declareVrm(
      file,
      vrm,
      kept.map((joint) => [vrmName(joint, vrm), node(joint)]),
    );
  return { file, vertices };
}

function aPose(name: string): Quaternion {
  const side = name.startsWith("left") ? 1 : -1;
  if (name.endsWith("upper_arm")) return about(X, -0.8 * side);
  if (name.endsWith("lower_arm")) return about(Z, -0.4 * side);
  if (name.endsWith("upper_leg")) return about(X, 0.1 * side);
  if (name.endsWith("foot")) return about(X, -0.1 * side);
  return about(X, /index[12]/.test(name) ? -0.3 * side : 0);
}

/** A box around a bone. The soles are 0.08 m under the ankles. */
function flesh(joint: number, offsets: Vector3[]): Vector3[] {
  const { name } = SKELETON[joint];
  const around = (end: Vector3, radius: number) =>
    boxCorners(new Vector3().min(end).subScalar(radius), new Vector3().max(end).addScalar(radius));
  if (name === "head") return around(new Vector3(0.03, 0, 0.09), 0.075);
  if (name.endsWith("toes")) return around(new Vector3(0.04, 0, 0), 0.02);
  if (name.endsWith("foot")) return around(new Vector3(0.09, 0, -0.04), 0.04);
  if (name.endsWith("hand")) return around(offsets[joint].clone().setLength(0.06), 0.025);
  if (joint >= JOINTS.length) return around(offsets[joint + (name.endsWith("1") ? 1 : 0)], 0.008);
  return around(offsets[joint + 1], joint < 4 ? 0.1 : 0.045);
}

function vrmName(joint: number, version: 0 | 1): string {
  const thumb = version === 1 && SKELETON[joint].name.includes("thumb");
  const knuckles = thumb
    ? ["Metacarpal", "Proximal", "Distal"]
    : ["Proximal", "Intermediate", "Distal"];
  return SKELETON[joint].name
    .replace(/_(.)/g, (_, letter) => letter.toUpperCase())
    .replace(/\d/, (knuckle) => knuckles[Number(knuckle) - 1]);
}

/** Its one expression is the open mouth. Version 1 is also toon-shaded, and has a limp lock of hair. */
function declareVrm({ json }: GltfWriter, version: 0 | 1, bones: [string, number][]): void {
  const open = { name: "A", presetName: "a", binds: [{ mesh: 0, index: 0, weight: 100 }] };
  const tip = json.nodes.push({ name: "tip", translation: [0.1, 0, 0] }) - 1;
  const lock = json.nodes.push({ name: "lock", children: [tip] }) - 1;
  (json.nodes[new Map(bones).get("head")!].children ??= []).push(lock);
  const joints = [lock, tip].map((node) => ({ node, stiffness: 0, gravityPower: 1, dragForce: 1 }));
  json.extensions = [
    {
      VRM: {
        meta: {},
        humanoid: { humanBones: bones.map(([bone, node]) => ({ bone, node })) },
        blendShapeMaster: { blendShapeGroups: [open] },
      },
    },
    {
      VRMC_vrm: {
        specVersion: "1.0",
        meta: { name: "Doll", authors: ["mocap"], licenseUrl: "https://vrm.dev/licenses/1.0/" },
        humanoid: { humanBones: Object.fromEntries(bones.map(([bone, node]) => [bone, { node }])) },
        expressions: { preset: { aa: { morphTargetBinds: [{ node: 1, index: 0, weight: 1 }] } } },
        lookAt: { type: "bone" },
      },
      VRMC_springBone: { specVersion: "1.0", springs: [{ joints }] },
    },
  ][version];
  json.extensionsUsed = Object.keys(json.extensions);
  if (version === 0) return;
  const toon = {
    specVersion: "1.0",
    outlineWidthMode: "worldCoordinates",
    outlineWidthFactor: 0.004,
  };
  json.materials[0].extensions = {
    VRMC_materials_mtoon: { ...toon, shadeColorFactor: [0, 0.5, 0] },
  };
  json.extensionsUsed.push("VRMC_materials_mtoon");
}
