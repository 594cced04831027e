/** Name tags. They are page text, so they stay sharp and any script's letters are shaped. */

import type { Camera } from "three";

import type { Stage } from "../scene/stage";
import { element, nameChip } from "./dom";

const MOST_TAGS = 30;
/** How many rows a tag may rise to clear nearer ones, before it is left out. */
const MOST_RISES = 1;

interface Tag {
  node: HTMLElement;
  width: number;
  height: number;
}

export class NameTags {
  private tags = new Map<string, Tag>();

  constructor(private readonly layer: HTMLElement) {}

  update(
    { performers, palette, self }: Stage,
    camera: Camera,
    width: number,
    height: number,
  ): void {
    const nearest = performers
      .filter(({ name }) => name !== self)
      .map(({ name, top }) => ({ name, spot: top.clone().project(camera) }))
      .filter(({ spot }) => Math.max(Math.abs(spot.x), Math.abs(spot.y), Math.abs(spot.z)) < 1)
      .sort((a, b) => a.spot.z - b.spot.z)
      .slice(0, MOST_TAGS);

    const shown = new Map<string, Tag>();
    const taken: { x: number; y: number; width: number }[] = [];
    for (const { name, spot } of nearest) {
      if (shown.has(name)) continue;
      const tag = this.tags.get(name) ?? this.create(nameChip(name, palette));
      shown.set(name, tag);
      const x = ((1 + spot.x) / 2) * width;
      const rows = Array.from(
        { length: MOST_RISES + 1 },
        (_, rise) => (rise + 1) * (tag.height + 2),
      );
      const y = rows
        .map((lift) => ((1 - spot.y) / 2) * height - lift)
        .find((row) =>
          taken.every(
            (other) =>
              Math.abs(other.y - row) > tag.height ||
              Math.abs(other.x - x) > (other.width + tag.width) / 2,
          ),
        );
      tag.node.classList.toggle("crowded", y === undefined);
      if (y === undefined) continue;
      taken.push({ x, y, width: tag.width });
      tag.node.style.transform = `translate(${snap(x - tag.width / 2)}px, ${snap(y)}px)`;
    }
    for (const [name, { node }] of this.tags) if (!shown.has(name)) node.remove();
    this.tags = shown;
  }

  private create(chip: HTMLElement): Tag {
    const node = this.layer.appendChild(element("div", "tag", chip));
    return { node, width: node.offsetWidth, height: node.offsetHeight };
  }
}

/** Text that lies between device pixels is blurred. */
function snap(pixels: number): number {
  return Math.round(pixels * devicePixelRatio) / devicePixelRatio;
}
