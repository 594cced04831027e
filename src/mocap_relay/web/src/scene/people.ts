/** Draws each person as their avatar or as a mannequin, and spends the detail on the nearest. */

import type { Matrix4, Vector3 } from "three";
import { Group } from "three";

import type { Member } from "../client";
import { Avatar } from "./avatar";
import type { Weights } from "./blend-shapes";
import type { Portrait } from "./faces";
import { Features, Pictures } from "./faces";
import type { Library } from "./library";
import type { Body } from "./mannequins";
import { CLOSE_UP, Mannequins } from "./mannequins";
import type { Model } from "./model";
import type { Quality } from "./quality";

/** The audience counts as this many times further away than it is. */
const AUDIENCE_DISTANCE = 4;
/** A wearer counts as this much nearer, so that two at the limit do not keep swapping. */
const WEARER_DISTANCE = 0.75;
const CROWD_DETAIL = 0.5;

export interface Person extends Body {
  member: Member;
  face: Weights;
  picture?: ImageBitmap;
}

interface Outfit {
  model: Model;
  /** `null` while it is being made. */
  avatar: Avatar | null;
}

export class People extends Group {
  private readonly close = new Mannequins();
  private readonly crowd = new Mannequins();
  private readonly features = new Features();
  private readonly pictures = new Pictures();
  /** By slot. */
  private outfits = new Map<number, Outfit>();

  constructor(private readonly library: Library) {
    super();
    this.add(this.close, this.crowd, this.features, this.pictures);
  }

  update(people: Person[], now: number, eye: Vector3, quality: Quality): void {
    const ranked = this.rank(people, eye);
    this.dress(ranked, quality.avatars);

    const portraits: Portrait[] = [];
    const portray = ({ member, picture, headless }: Person, head: () => Matrix4) =>
      picture?.width && !headless && portraits.push({ name: member.name, picture, head: head() });
    const plain: Person[] = [];
    for (const person of ranked) {
      const avatar = this.outfits.get(person.member.slot)?.avatar;
      if (!avatar) plain.push(person);
      else {
        avatar.update(person, person.face, now);
        if (!avatar.puppet.parent) this.add(avatar.puppet);
        portray(person, () => avatar.placeMask());
      }
    }

    this.features.begin();
    const onHead = (person: Person, head: Matrix4) =>
      portray(person, () => head.clone()) || this.features.draw(head, person.face, person.colour);
    this.close.update(plain.slice(0, CLOSE_UP), quality.detail, onHead);
    this.crowd.update(plain.slice(CLOSE_UP), Math.min(quality.detail, CROWD_DETAIL), onHead);
    this.pictures.update(portraits);
  }

  private rank(people: Person[], eye: Vector3): Person[] {
    const distance = ({
      member,
      pose: {
        positions: [x, y, z],
      },
    }: Person) =>
      Math.hypot(x - eye.x, y - eye.y, z - eye.z) *
      (member.audience ? AUDIENCE_DISTANCE : 1) *
      (this.outfits.has(member.slot) ? WEARER_DISTANCE : 1);
    return people
      .map((person) => ({ person, far: person.headless ? 0 : distance(person) }))
      .sort((a, b) => a.far - b.far)
      .map(({ person }) => person);
  }

  private dress(ranked: Person[], most: number): void {
    const before = this.outfits;
    this.outfits = new Map();
    let wearers = 0;
    for (const { slot, avatar: file } of ranked.map(({ member }) => member)) {
      if (wearers === most) break;
      const model = this.library.get(file, "avatar");
      if (file && !this.library.failed(file, "avatar")) wearers++;
      if (!model) continue;
      const worn = before.get(slot);
      this.outfits.set(slot, worn?.model === model ? worn : this.tailor(model, file, slot));
    }
    for (const [slot, outfit] of before) {
      if (this.outfits.get(slot) !== outfit) outfit.avatar?.dispose();
    }
  }

  private tailor(model: Model, file: string, slot: number): Outfit {
    const outfit: Outfit = { model, avatar: null };
    model
      .embody()
      .then((instance) => {
        if (this.outfits.get(slot) === outfit) outfit.avatar = new Avatar(model, instance);
      })
      .catch((error) => this.library.refuse(file, "avatar", error));
    return outfit;
  }
}
