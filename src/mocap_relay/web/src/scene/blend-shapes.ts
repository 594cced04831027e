/** Translates between the blend shapes that a device sends and those that a face has. */

/** From 0 to 1, by plain name. */
export type Weights = Map<string, number>;
type Recipe = Record<string, number>;

/** VRM 0's presets and Oculus's visemes, as VRM 1 calls them. */
const ALIASES = new Map(
  Object.entries({
    aa: ["a", "visemeaa"],
    ih: ["i", "visemei", "visemeih"],
    ou: ["u", "visemeu", "visemeou"],
    ee: ["e", "visemee"],
    oh: ["o", "visemeo", "visemeoh"],
    happy: ["joy"],
    sad: ["sorrow"],
    relaxed: ["fun"],
    surprised: ["surprise"],
    blink: ["eyesclosed"],
  }).flatMap(([name, others]) => others.map((other) => [other, name])),
);

/** One spelling for `EyeBlinkLeft`, `eyeBlink_L` and `blendShape1.eyeBlinkLeft`. */
export function plainName(name: string): string {
  const plain = name
    .toLowerCase()
    .replace(/[_.]l$/, "left")
    .replace(/[_.]r$/, "right")
    .replace(/^.*\.(?=\D)|[\s_-]/g, "");
  return ALIASES.get(plain) ?? plain;
}

const both = (shape: string, weight: number) => ({
  [`${shape}left`]: weight,
  [`${shape}right`]: weight,
});

/** What to show for a shape that a face lacks: the first recipe of which it has any part. */
const STAND_INS = new Map(
  Object.entries<Recipe[]>({
    aa: [{ jawopen: 0.8 }, { mouthopen: 1 }],
    ih: [{ jawopen: 0.2, ...both("mouthstretch", 0.6) }, { mouthopen: 0.3 }],
    ou: [{ jawopen: 0.15, mouthpucker: 0.9 }, { mouthopen: 0.3 }],
    ee: [{ jawopen: 0.35, ...both("mouthstretch", 0.4) }, { mouthopen: 0.5 }],
    oh: [{ jawopen: 0.5, mouthfunnel: 0.8 }, { mouthopen: 0.7 }],
    blink: [both("eyeblink", 1), both("blink", 1)],
    happy: [{ ...both("mouthsmile", 1), ...both("eyesquint", 0.5) }, { mouthsmile: 1 }],
    relaxed: [both("mouthsmile", 0.5), { mouthsmile: 0.5 }],
    angry: [{ ...both("browdown", 1), ...both("mouthfrown", 0.4) }],
    sad: [{ browinnerup: 1, ...both("mouthfrown", 0.9) }],
    surprised: [{ browinnerup: 1, jawopen: 0.4, ...both("browouterup", 1), ...both("eyewide", 1) }],
    lookup: [both("eyelookup", 1)],
    lookdown: [both("eyelookdown", 1)],
    lookleft: [{ eyelookoutleft: 1, eyelookinright: 1 }],
    lookright: [{ eyelookinleft: 1, eyelookoutright: 1 }],
    jawopen: [{ aa: 1 }, { mouthopen: 1 }],
    mouthpucker: [{ ou: 1 }],
    mouthfunnel: [{ oh: 1 }],
    eyelookoutleft: [{ lookleft: 0.5 }],
    eyelookinright: [{ lookleft: 0.5 }],
    eyelookinleft: [{ lookright: 0.5 }],
    eyelookoutright: [{ lookright: 0.5 }],
  }),
);
for (const side of ["left", "right"]) {
  const sided: Record<string, Recipe[]> = {
    blink: [{ [`eyeblink${side}`]: 1 }, { blink: 0.5 }],
    eyeblink: [{ [`blink${side}`]: 1 }, { blink: 0.5 }],
    mouthsmile: [{ mouthsmile: 0.5 }, { happy: 0.5 }],
    mouthstretch: [{ ih: 0.5 }],
    mouthfrown: [{ sad: 0.5 }],
    browdown: [{ angry: 0.5 }],
    eyewide: [{ surprised: 0.5 }],
    eyelookup: [{ lookup: 0.5 }],
    eyelookdown: [{ lookdown: 0.5 }],
  };
  for (const [shape, recipes] of Object.entries(sided)) STAND_INS.set(shape + side, recipes);
}

/** Gives weights for the shapes that a face `has`. */
export function translate(sent: Weights, has: { has(shape: string): boolean }): Weights {
  const shown: Weights = new Map();
  for (const [shape, weight] of sent) {
    if (has.has(shape)) continue;
    const recipe = STAND_INS.get(shape)?.find((each) => Object.keys(each).some((s) => has.has(s)));
    for (const [part, share] of Object.entries(recipe ?? {})) {
      if (has.has(part)) shown.set(part, Math.min(1, (shown.get(part) ?? 0) + share * weight));
    }
  }
  // Some senders say the same thing in both vocabularies, which must not count twice.
  for (const [shape, weight] of sent) if (has.has(shape)) shown.set(shape, weight);
  return shown;
}

const BLINK = { seconds: 0.18, every: 4 };
const plainNames = new Map<string, string>();

/** The captured face; or else a mouth that is `open` as far as the voice, and eyes that blink. */
export function faceOf(
  captured: Map<string, number> | null,
  open: number,
  seed: number,
  now: number,
): Weights {
  if (!captured) {
    const scatter = (seed * 0.618) % 1;
    const phase = ((now + BLINK.every * scatter) % (BLINK.every + scatter)) / BLINK.seconds;
    return new Map().set("aa", open).set("blink", phase < 1 ? Math.sin(Math.PI * phase) : 0);
  }
  const weights: Weights = new Map();
  for (const [name, weight] of captured) {
    if (!plainNames.has(name)) plainNames.set(name, plainName(name));
    weights.set(plainNames.get(name)!, weight);
  }
  return weights;
}
