/** Bundles the pages into the package's static folder, which a gateway may be serving meanwhile. */

import { build } from "esbuild";
import { mkdirSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

const outdir = process.argv[2] ?? "../mocap_relay/static";
const COMMON = {
  outdir,
  bundle: true,
  minify: true,
  target: "es2022",
  write: false,
  logLevel: "warning",
};
const PAGES = {
  entryPoints: [
    "src/main.ts",
    "src/index.html",
    "src/style.css",
    "src/icon.svg",
    "src/reactions.svg",
    { in: "src/control/main.tsx", out: "control" },
    "src/control.html",
    "src/control.css",
  ],
  splitting: true,
  format: "esm",
  loader: { ".html": "copy", ".svg": "copy" },
};
const THREADS = {
  entryPoints: {
    beat: "src/page/presence/beat.worker.ts",
    capture: "src/media/capture.worklet.ts",
    decoder: "src/media/decoder.worker.ts",
    encoder: "src/media/encoder.worker.ts",
  },
};

// esbuild has already printed the errors.
const results = await Promise.all(
  [PAGES, THREADS].map((options) => build({ ...COMMON, ...options })),
).catch(() => process.exit(1));
const files = new Map(
  results.flatMap(({ outputFiles }) => outputFiles).map((file) => [basename(file.path), file]),
);

// Each file appears whole, and chunks before the scripts that import them.
mkdirSync(outdir, { recursive: true });
const isChunk = (name) => /-\w{8}\.js$/.test(name);
for (const name of [...files.keys()].sort((a, b) => isChunk(b) - isChunk(a))) {
  const draft = join(outdir, `.draft-${process.pid}`);
  writeFileSync(draft, files.get(name).contents);
  renameSync(draft, join(outdir, name));
}
for (const name of readdirSync(outdir)) {
  if (isChunk(name) && !files.has(name)) rmSync(join(outdir, name), { force: true });
}
