/** The floor. Boards and markings are computed for each pixel, so they are sharp at any distance. */

import { Color, Mesh, MeshStandardMaterial, PlaneGeometry, Vector3 } from "three";

import { COURT } from "./fiba";
import { NIGHT } from "./house";

const SIZE = 600;

const colour = (srgb: string | Color) =>
  `vec3(${new Color(srgb).toArray().map((c) => c.toFixed(5))})`;
const constants = Object.entries(COURT)
  .map(([name, metres]) => `const float COURT_${name} = ${metres.toFixed(4)};`)
  .join("\n");

const COMMON = /* glsl */ `
  varying vec2 ground;
  uniform vec3 pool; // The centre and radius of the light that falls on the floor.
  float pixel;       // Metres of floor in this pixel.

  // How much of the pixel lies where a signed distance is negative.
  float inside(float d) { return clamp(0.5 - d / max(fwidth(d), 1e-5), 0.0, 1.0); }
  float stripe(float d, float width) { return inside(d - 0.5 * width) - inside(d + 0.5 * width); }
  float repeated(float t, float period, float width) {
    float blur = fwidth(t), d = abs(fract(t / period + 0.5) - 0.5) * period;
    return clamp((0.5 * width - d) / max(blur, 1e-5) + 0.5, 0.0, min(1.0, width / max(blur, 1e-5)));
  }
  float hash(vec2 p) { return fract(sin(dot(p, vec2(12.9898, 78.233))) * 4375.85); }

  vec3 boards(vec2 p, vec3 dark, vec3 light, float width) {
    float row = floor(p.y / width);
    float along = p.x + 7.0 * hash(vec2(row, 0.5));
    float board = hash(vec2(row, floor(along / 1.6)));
    float grain = sin(p.y * 420.0 + 3.0 * sin(along * 3.0 + board * 40.0) + board * 90.0);
    float tone = 0.5 + (board - 0.5) * (1.0 - smoothstep(0.4 * width, 2.0 * width, pixel))
      + 0.09 * grain * (1.0 - smoothstep(0.002, 0.008, pixel));
    float seams = max(repeated(p.y, width, 0.002), repeated(along, 1.6, 0.002) * step(pixel, 0.02));
    return mix(dark, light, tone) * (1.0 - 0.45 * seams);
  }
`;

const HALF_COURT = /* glsl */ `
  ${constants}
  // Measurements run to a line's outer edge.
  float edge(float d) { return stripe(d + 0.5 * COURT_line, COURT_line); }

  vec3 paint(vec2 p) {
    float across = abs(p.y), up = COURT_endLine - p.x; // From the end line, up the court.
    float court = max(max(-up, up - COURT_length), across - COURT_halfWidth);
    float lane = max(up - COURT_laneLength, across - COURT_laneHalfWidth);
    float arc = max(length(vec2(min(p.x, 0.0), p.y)) - COURT_threePoints, across - COURT_corner);
    float key = length(vec2(up - COURT_laneLength + 0.5 * COURT_line, p.y)) - COURT_circle;
    float centre = length(vec2(up - COURT_length, p.y)) - COURT_circle;
    float noCharge = length(vec2(min(p.x, 0.0), p.y)) - COURT_noCharge - COURT_line;
    float marks = stripe(up - 1.775, 0.05) + stripe(up - 2.85, 0.4) + stripe(up - 3.925, 0.05)
      + stripe(up - 4.825, 0.05);
    float lines = edge(lane) + edge(arc) + edge(centre) + edge(key) * inside(COURT_laneLength - up)
      + edge(noCharge) * inside(p.x - 0.375) + marks * stripe(across - COURT_laneHalfWidth - 0.05, 0.1);
    lines = min(1.0, lines * inside(court) + edge(court - COURT_line));

    vec3 wood = boards(p, ${colour("#b9854e")}, ${colour("#d6a76c")}, 0.075);
    vec3 stain = wood.g * 2.6 * ${colour("#2b4c80")};
    vec3 surface = wood * mix(0.8, 1.0, inside(arc));
    surface = mix(surface, stain, max(inside(lane), inside(centre)));
    surface = mix(0.5 * stain, surface, inside(court));
    return mix(surface, ${colour("#eef1f5")}, lines);
  }
`;

const PITCH = /* glsl */ `
  // The goal line is at x = 0, and lines lie inside the areas that they bound.
  float edge(float d) { return stripe(d + 0.06, 0.12); }
  float area(vec2 p, float depth) { return max(-p.x - depth, abs(p.y) - depth - 3.66); }

  vec3 paint(vec2 p) {
    float field = max(p.x - 0.12, abs(p.y) - 34.0), spot = distance(p, vec2(-11.0, 0.0));
    float lines = edge(area(p, 5.5)) + edge(area(p, 16.5)) + inside(spot - 0.11)
      + edge(spot - 9.15) * inside(p.x + 16.5);
    lines = min(1.0, lines * inside(field) + edge(field));
    float blades = (hash(floor(p * 45.0)) - 0.5) * (1.0 - smoothstep(0.01, 0.05, pixel));
    vec3 grass = mix(${colour("#35803c")}, ${colour("#409145")}, repeated(p.x + 1.375, 5.5, 2.75));
    return mix(grass * (1.0 + 0.22 * blades), ${colour("#eef1f5")}, 0.92 * lines);
  }
`;

const BARE_STAGE = /* glsl */ `
  vec3 paint(vec2 p) {
    float rim = distance(p, pool.xy) - 0.62 * pool.z;
    vec3 surface = boards(p, ${colour("#566079")}, ${colour("#606b86")}, 0.14);
    float grid = max(repeated(p.x, 1.0, 0.012), repeated(p.y, 1.0, 0.012));
    surface = mix(surface, ${colour("#a9b8d6")}, 0.35 * grid);
    surface = mix(0.25 * surface, surface, inside(rim));
    return surface + 4.0 * ${colour("#4cc3ff")} * (stripe(rim, 0.05) + 0.06 * exp(-3.0 * abs(rim)));
  }
`;

const MARKINGS = { court: HALF_COURT, pitch: PITCH, stage: BARE_STAGE };
export type Markings = keyof typeof MARKINGS;

const FADE_INTO_NIGHT = /* glsl */ `
  float light = 1.0 - smoothstep(0.0, 1.35, distance(ground, pool.xy) / pool.z);
  gl_FragColor.rgb = mix(${colour(NIGHT)}, gl_FragColor.rgb, light * light);
`;

export class Floor extends Mesh<PlaneGeometry, MeshStandardMaterial> {
  /** The centre (in this mesh's frame) and radius of the pool of light. */
  readonly pool = new Vector3();

  constructor(markings: Markings) {
    // In cells, because some renderers interpolate depth poorly across one huge triangle.
    super(new PlaneGeometry(SIZE, SIZE, 24, 24), new MeshStandardMaterial({ roughness: 0.5 }));
    this.receiveShadow = true;
    this.material.customProgramCacheKey = () => markings;
    this.material.onBeforeCompile = (shader) => {
      shader.uniforms.pool = { value: this.pool };
      shader.vertexShader = `varying vec2 ground;\n${shader.vertexShader}`.replace(
        "#include <begin_vertex>",
        "$&\nground = position.xy;",
      );
      shader.fragmentShader = shader.fragmentShader
        .replace("void main() {", `${COMMON}${MARKINGS[markings]}\n$&`)
        .replace(
          "#include <color_fragment>",
          "pixel = fwidth(ground.y); diffuseColor.rgb = paint(ground);",
        )
        .replace("#include <aomap_fragment>", "reflectedLight.directSpecular *= 0.2;")
        .replace("#include <tonemapping_fragment>", `$&${FADE_INTO_NIGHT}`);
    };
  }
}
