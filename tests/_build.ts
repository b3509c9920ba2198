// Compiles the verbs once for a test run. Through tsx each of the suite's thousand calls would cost a third of a second.
// The sources are the same. The tests of the whole loop and of the installs call `bin/dev-loop` itself.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { BIN, ROOT } from "./_sandbox.ts";

const SCRIPTS = join(ROOT, "scripts");

function sourceOf(path) {
  // Files keep their own address, since they find their usage text and the checklists by it.
  const source = readFileSync(path, "utf8").replaceAll("import.meta.url", JSON.stringify(pathToFileURL(path).href));
  // CommonJS, which V8 can cache, has no top-level await.
  return dirname(path) === SCRIPTS
    ? `${source.replace(/^[^]* from "[^"]+";\n/, "$&void (async () => {")}})();`
    : source;
}

const inPlace = {
  name: "in-place",
  setup(compiler) {
    compiler.onResolve({ filter: /\/packages\.cjs$/ }, ({ path, resolveDir }) => ({
      path: join(resolveDir, path),
      external: true,
    }));
    compiler.onLoad({ filter: /\.ts$/ }, ({ path }) => ({ contents: sourceOf(path), loader: "ts" }));
  },
};

const LAUNCHER = `#!/usr/bin/env node
const fs = require("node:fs");
const filename = __dirname + "/" + process.argv[2]?.replace("-", "_") + ".js";
if (fs.existsSync(filename)) {
  process.argv.splice(2, 1);
  const [cache, partial] = [filename + ".v8", filename + process.pid];
  const cachedData = fs.existsSync(cache) ? fs.readFileSync(cache) : undefined;
  const script = new (require("node:vm").Script)(fs.readFileSync(filename, "utf8"), { filename, cachedData });
  const save = () => (fs.writeFileSync(partial, script.createCachedData()), fs.renameSync(partial, cache));
  if (!cachedData) process.on("exit", (code) => code === 0 && save());
  script.runInThisContext()(require, filename);
} else import(${JSON.stringify(pathToFileURL(BIN).href)});
`;

/** Returns a program that takes the arguments of `bin/dev-loop`. */
export async function buildVerbs(outdir) {
  // `status` has a compiled form of its own.
  const verbs = readdirSync(SCRIPTS).filter((name) => name.endsWith(".ts") && name !== "status.ts");
  await build({
    entryPoints: verbs.map((name) => join(SCRIPTS, name)),
    outdir,
    bundle: true,
    platform: "node",
    minifyWhitespace: true,
    supported: { "dynamic-import": false },
    banner: { js: "(function (require, __filename) {" },
    footer: { js: "})" },
    plugins: [inPlace],
    logLevel: "error",
  });
  writeFileSync(join(outdir, "dev-loop.cjs"), LAUNCHER, { mode: 0o755 });
  return join(outdir, "dev-loop.cjs");
}
