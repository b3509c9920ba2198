// Compiles the verbs once for a test run. Through tsx each of the suite's thousand calls would cost a third of a second.
// The sources are the same; tests of the launcher, the installs and the real clients call `bin/dev-loop` itself.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { BIN, ROOT } from "./_sandbox.ts";

/** Files keep their own address, since they find their usage text and the checklists by it. */
const inPlace = {
  name: "in-place",
  setup(compiler) {
    compiler.onResolve({ filter: /\/(?:packages|checkout)\.cjs$/ }, ({ path, resolveDir }) => ({
      path: join(resolveDir, path),
      external: true,
    }));
    compiler.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
      contents: readFileSync(path, "utf8").replaceAll("import.meta.url", JSON.stringify(pathToFileURL(path).href)),
      loader: "ts",
    }));
  },
};

/** Returns a program that takes the arguments of `bin/dev-loop`. */
export async function buildVerbs(outdir) {
  // `status` has a compiled form of its own.
  const scripts = readdirSync(join(ROOT, "scripts")).filter((name) => name.endsWith(".ts") && name !== "status.ts");
  const banner = {
    js: 'import { createRequire as $r } from "node:module"; const require = $r(import.meta.url), __filename = "";',
  };
  const entryPoints = scripts.map((name) => join(ROOT, "scripts", name));
  const options = { bundle: true, splitting: true, platform: "node", format: "esm", outExtension: { ".js": ".mjs" } };
  await build({ ...options, entryPoints, outdir, banner, plugins: [inPlace], logLevel: "error" });
  const program = join(outdir, "dev-loop.mjs");
  const verbs = JSON.stringify(scripts.map((name) => name.slice(0, -3).replace("_", "-")));
  const source = `#!/usr/bin/env node
if (${verbs}.includes(process.argv[2])) await import(\`./\${process.argv.splice(2, 1)[0].replace("-", "_")}.mjs\`);
else await import(${JSON.stringify(pathToFileURL(BIN).href)});`;
  writeFileSync(program, source, { mode: 0o755 });
  return program;
}
