import { Color } from "three";

/** None is near the ball's orange or the floor's maple. */
const COLOURS = [
  "#22c3e6",
  "#ff5c7c",
  "#9b7bff",
  "#4fd88a",
  "#ffd84d",
  "#4d8dff",
  "#f07ae0",
  "#e8edf5",
  "#b6e34a",
  "#2fd6c0",
].map((hex) => new Color(hex));

/** Gives each name a colour that it keeps, and that few others on stage have. */
export class Palette {
  private readonly chosen = new Map<string, Color>();

  /** Call it with everyone who is present, so that leavers' colours come free. */
  cast(names: string[]): void {
    const present = new Set(names);
    const uses = new Map(COLOURS.map((colour) => [colour, 0]));
    for (const [name, colour] of this.chosen) {
      if (present.has(name)) uses.set(colour, uses.get(colour)! + 1);
      else this.chosen.delete(name);
    }
    // Sorted, so that spectators who find the same cast see the same colours.
    for (const name of names.filter((name) => !this.chosen.has(name)).sort()) {
      const rarest = COLOURS.reduce((a, b) => (uses.get(b)! < uses.get(a)! ? b : a));
      uses.set(rarest, uses.get(rarest)! + 1);
      this.chosen.set(name, rarest);
    }
  }

  of(name: string): Color {
    return this.chosen.get(name) ?? ABSENT;
  }
}

const ABSENT = new Color("#8793a8");
