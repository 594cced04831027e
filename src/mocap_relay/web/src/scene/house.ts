/** The dark auditorium around the floor: rows of seats, a ribbon of light and the lamps above. */

import {
  AdditiveBlending,
  BackSide,
  BufferAttribute,
  BufferGeometry,
  Color,
  CylinderGeometry,
  DataTexture,
  Group,
  InstancedMesh,
  LinearFilter,
  Matrix4,
  Mesh,
  MeshBasicMaterial,
  PlaneGeometry,
  Points,
  PointsMaterial,
} from "three";

export const NIGHT = new Color("#070a12");
/** Metres from the centre to the barrier, before the house is scaled to its stage. */
export const HOUSE_RADIUS = 14;

const ROWS = 11;
const ROW = { depth: 0.85, rise: 0.48 };
const BLOCKS = 14;
const SEATS_PER_BLOCK = 11;
const LAMP_BANKS = 20;

/** Every surface faces inward only, so a camera outside the house sees through its near side. */
export class House extends Group {
  constructor() {
    super();
    const top = 1.2 + ROWS * ROW.rise;
    const back = HOUSE_RADIUS + 1 + ROWS * ROW.depth;
    this.add(
      band(HOUSE_RADIUS, 0, 0.9, "#0b1222"),
      band(HOUSE_RADIUS - 0.02, 0.86, 0.035, "#3aa0e8"),
      band(HOUSE_RADIUS - 0.02, 0, 0.03, "#17406b"),
      band(back, top, 0.07, "#1d4f86"),
      seats(),
      lamps(back - 1, top + 2.2),
    );
  }
}

function band(radius: number, bottom: number, height: number, color: string): Mesh {
  const wall = new CylinderGeometry(radius, radius, height, 96, 1, true)
    .rotateX(Math.PI / 2)
    .translate(0, 0, bottom + height / 2);
  return new Mesh(wall, new MeshBasicMaterial({ color, side: BackSide, toneMapped: false }));
}

function seats(): InstancedMesh {
  const backrest = new PlaneGeometry(0.44, 0.34).rotateX(Math.PI / 2).rotateZ(-Math.PI / 2);
  const material = new MeshBasicMaterial({ toneMapped: false });
  const mesh = new InstancedMesh(backrest, material, ROWS * BLOCKS * SEATS_PER_BLOCK);
  const matrix = new Matrix4();
  const front = new Color("#142340");
  for (let i = 0; i < mesh.count; i++) {
    const row = i % ROWS;
    const seat = Math.floor(i / ROWS);
    const aisles = 2 * Math.floor(seat / SEATS_PER_BLOCK);
    const angle = (2 * Math.PI * (seat + aisles)) / (BLOCKS * (SEATS_PER_BLOCK + 2));
    const radius = HOUSE_RADIUS + 1 + row * ROW.depth;
    matrix.makeRotationZ(angle);
    matrix.setPosition(radius * Math.cos(angle), radius * Math.sin(angle), 1.2 + row * ROW.rise);
    mesh.setMatrixAt(i, matrix);
    mesh.setColorAt(i, front.clone().lerp(NIGHT, (row / ROWS) ** 0.4));
  }
  return mesh;
}

function lamps(radius: number, height: number): Points {
  const positions = [];
  for (let bank = 0; bank < LAMP_BANKS; bank++) {
    for (const lamp of [-1, 0, 1]) {
      const angle = (2 * Math.PI * bank) / LAMP_BANKS + 0.03 * lamp;
      positions.push(radius * Math.cos(angle), radius * Math.sin(angle), height);
    }
  }
  const geometry = new BufferGeometry();
  geometry.setAttribute("position", new BufferAttribute(new Float32Array(positions), 3));
  const look = { map: glow(), size: 4, color: "#bcd8ff", blending: AdditiveBlending };
  return new Points(
    geometry,
    new PointsMaterial({ ...look, transparent: true, depthWrite: false }),
  );
}

function glow(size = 64): DataTexture {
  const pixels = new Uint8Array(4 * size * size).fill(255);
  for (let i = 0; i < size * size; i++) {
    const reach =
      Math.hypot((i % size) + 0.5 - size / 2, Math.floor(i / size) + 0.5 - size / 2) / (size / 2);
    pixels[4 * i + 3] = 255 * Math.min(1, 0.006 / reach ** 2) * Math.max(0, 1 - reach);
  }
  const texture = new DataTexture(pixels, size, size);
  texture.magFilter = texture.minFilter = LinearFilter;
  texture.needsUpdate = true;
  return texture;
}
