// Bundles one of our source files with esbuild, for the cache of `compiled.cjs`.
const fs = require("node:fs");
const { join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { buildSync } = require("esbuild");
const { PLUGIN_ROOT } = require("./plugin_root.cjs");

/**
 * The bundle's text, and the files whose change outdates it. It throws at once if `cache` cannot be written.
 * @param {string} entry @param {"cjs" | "mjs"} kind @param {string} cache
 */
function bundleOf(entry, kind, cache) {
  fs.mkdirSync(cache, { recursive: true });
  fs.accessSync(cache, fs.constants.W_OK);
  const url = JSON.stringify(pathToFileURL(join(PLUGIN_ROOT, entry)).href);
  // The CommonJS packages inside an ES module bundle still expect these two names.
  const banner = `import { createRequire as $r } from "node:module"; const require = $r(${url}), __filename = ${url};`;
  const { outputFiles, metafile } = buildSync({
    absWorkingDir: PLUGIN_ROOT,
    entryPoints: [entry],
    tsconfigRaw: "{}",
    bundle: true,
    platform: "node",
    // The bundle lies in the cache, but must find the plugin's files. `plugin_root.cjs` sits beside this file.
    define: { "import.meta.url": url, __dirname: JSON.stringify(__dirname) },
    // Its main file hides its imports from a bundler.
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    minifyWhitespace: true,
    write: false,
    metafile: true,
    logLevel: "silent",
    // A script that `loadBundle` runs has no `import()`.
    ...(kind === "mjs" ? { format: "esm", banner: { js: banner } } : { supported: { "dynamic-import": false } }),
  });
  const ours = Object.keys(metafile.inputs).filter((file) => !/node_modules|^\.\./.test(file));
  return {
    text: outputFiles[0]?.text ?? "",
    sources: ["package.json", "scripts/lib/system/compiled_bundle.cjs", ...ours],
  };
}

module.exports = { bundleOf };
