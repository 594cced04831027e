import type { BufferGeometry, Color, Material, Matrix4, Object3D } from "three";
import { DynamicDrawUsage, InstancedBufferAttribute, InstancedMesh } from "three";

const FIRST_CAPACITY = 16;

/** Copies of one shape in one draw call, listed afresh for each frame. It grows as needed. */
export class Batch {
  private mesh: InstancedMesh;

  constructor(
    private readonly parent: Object3D,
    geometry: BufferGeometry,
    material: Material,
  ) {
    this.mesh = this.allocate(geometry, material, FIRST_CAPACITY);
  }

  /** Starts a frame. */
  clear(geometry = this.mesh.geometry): void {
    this.mesh.geometry = geometry;
    this.mesh.count = 0;
    this.mesh.visible = false;
    this.mesh.instanceMatrix.needsUpdate = true;
    this.mesh.instanceColor!.needsUpdate = true;
  }

  add(matrix: Matrix4, colour: Color): void {
    if (this.mesh.count === this.mesh.instanceMatrix.count) this.grow();
    this.mesh.setMatrixAt(this.mesh.count, matrix);
    this.mesh.setColorAt(this.mesh.count++, colour);
    this.mesh.visible = true;
  }

  private grow(): void {
    const full = this.mesh;
    this.mesh = this.allocate(full.geometry, full.material as Material, 2 * full.count);
    this.mesh.instanceMatrix.array.set(full.instanceMatrix.array);
    this.mesh.instanceColor!.array.set(full.instanceColor!.array);
    this.mesh.count = full.count;
    full.removeFromParent().dispose();
  }

  private allocate(geometry: BufferGeometry, material: Material, capacity: number): InstancedMesh {
    const mesh = new InstancedMesh(geometry, material, capacity);
    mesh.instanceMatrix.setUsage(DynamicDrawUsage);
    mesh.instanceColor = new InstancedBufferAttribute(new Float32Array(3 * capacity), 3);
    mesh.count = 0;
    mesh.castShadow = mesh.receiveShadow = true;
    mesh.frustumCulled = false;
    this.parent.add(mesh);
    return mesh;
  }
}
