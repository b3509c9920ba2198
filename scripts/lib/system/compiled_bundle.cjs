// Bundles one of our source files with esbuild, for the cache of `compiled.cjs`.
const fs = require("node:fs");
const { builtinModules } = require("node:module");
const { join } = require("node:path");
const { pathToFileURL } = require("node:url");
const { buildSync } = require("esbuild");
const { PLUGIN_ROOT } = require("./plugin_root.cjs");

/**
 * A verb has top-level await, which esbuild allows only in an ES module. But V8 keeps bytecode only for a script.
 * With Node's own modules behind these stubs, the ES module has no `import` left, and can be an async function's body.
 */
const BUILTIN_STUBS = Object.fromEntries(
  builtinModules.flatMap((name) => {
    const stub = `data:text/javascript,module.exports=requireBuiltin("${name}")`;
    return [name, `node:${name}`].map((spelling) => [spelling, stub]);
  }),
);

/**
 * The bundle's text, and the files whose change outdates it. It throws at once if `cache` cannot be written.
 * @param {string} entry @param {"hook" | "verb"} kind @param {string} cache
 */
function bundleOf(entry, kind, cache) {
  fs.mkdirSync(cache, { recursive: true });
  fs.accessSync(cache, fs.constants.W_OK);
  const url = JSON.stringify(pathToFileURL(join(PLUGIN_ROOT, entry)).href);
  const { outputFiles, metafile } = buildSync({
    absWorkingDir: PLUGIN_ROOT,
    entryPoints: [entry],
    tsconfigRaw: "{}",
    bundle: true,
    platform: "node",
    // The bundle lies in the cache, but must find the plugin's files. `plugin_root.cjs` sits beside this file.
    define: { "import.meta.url": url, __dirname: JSON.stringify(__dirname) },
    // Its main file hides its imports from a bundler.
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js", ...(kind === "verb" && BUILTIN_STUBS) },
    format: kind === "verb" ? "esm" : "cjs",
    minifyWhitespace: true,
    write: false,
    metafile: true,
    logLevel: "silent",
    // A script that `loadBundle` runs has no `import()`.
    supported: { "dynamic-import": false },
  });
  const ours = Object.keys(metafile.inputs).filter((file) => !/node_modules|^\.\.|data:/.test(file));
  return {
    text: outputFiles[0]?.text.replace(/^#!.*/, "") ?? "",
    sources: ["package.json", "scripts/lib/system/compiled_bundle.cjs", ...ours],
  };
}

module.exports = { bundleOf };
