import type { Palette } from "../scene/palette";

export function byId(id: string): HTMLElement {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/** Strings among the children become text, never markup. */
export function element(
  tag: string,
  className: string,
  ...children: (Node | string)[]
): HTMLElement {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** A reaction's picture, from `reactions.svg`. Emoji would need a font that not every system has. */
export function reactionIcon(name: string): SVGElement {
  const [icon, use] = ["svg", "use"].map((tag) =>
    document.createElementNS("http://www.w3.org/2000/svg", tag),
  );
  use.setAttribute("href", `reactions.svg#${encodeURIComponent(name)}`);
  icon.append(use);
  return icon;
}

/** A name with its performer's colour. `bdi` keeps right-to-left names from reordering the line. */
export function nameChip(name: string, palette: Palette): HTMLElement {
  return tint(element("bdi", "name", name), palette);
}

export function tint(chip: HTMLElement, palette: Palette): HTMLElement {
  chip.style.setProperty("--colour", palette.of(chip.textContent).getStyle());
  return chip;
}

/** Leaves unchanged text alone, so that screen readers do not repeat it. */
export function setText(target: HTMLElement, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

/** Adds a line for a while. Beyond the `most`, the oldest goes. */
export function showFor(seconds: number, list: HTMLElement, line: HTMLElement, most: number): void {
  list.append(line);
  if (list.children.length > most) list.firstElementChild!.remove();
  setTimeout(() => line.remove(), 1000 * seconds);
}
