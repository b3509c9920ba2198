// tsx costs ten times a bare Node start, which is too much for what runs all day: the hooks and `status`.
// Each of those is bundled once, into a cache that is keyed on its sources. Plain CommonJS, since it stands in for tsx.
const fs = require("node:fs");
const { join } = require("node:path");
const { PLUGIN_ROOT } = require("./plugin_root.cjs");

const data = process.env.CLAUDE_PLUGIN_DATA;
// Two versions of the plugin share one data folder.
const cache = data
  ? join(data, "compiled", PLUGIN_ROOT.replace(/\W+/g, "-").slice(-150))
  : join(PLUGIN_ROOT, "node_modules", ".cache", "dev-loop");

/** @param {string[]} sources */
function stampOf(sources) {
  return sources.map((file) => fs.statSync(join(PLUGIN_ROOT, file), { throwIfNoEntry: false })?.ctimeMs).join();
}

/**
 * The bundle of a source file, or undefined where none can be made; then tsx has to run the source.
 * @param {string} entry relative to the plugin's root
 * @param {"cjs" | "mjs"} kind CommonJS starts faster, but has no top-level await
 */
function compiled(entry, kind) {
  const bundle = join(cache, `${entry.replace(/\W/g, "-")}.${kind}`);
  try {
    const index = fs.existsSync(`${bundle}.json`) && JSON.parse(fs.readFileSync(`${bundle}.json`, "utf8"));
    if (!index || index.stamp !== stampOf(index.sources) || !fs.existsSync(bundle)) compile(entry, bundle);
    return bundle;
  } catch {
    return undefined;
  }
}

/** @param {string} entry @param {string} bundle */
function compile(entry, bundle) {
  require.resolve("esbuild"); // Without packages, there must be no empty `node_modules` either.
  fs.mkdirSync(cache, { recursive: true });
  fs.accessSync(cache, fs.constants.W_OK);
  const url = JSON.stringify(require("node:url").pathToFileURL(join(PLUGIN_ROOT, entry)).href);
  const asModule = {
    format: /** @type {const} */ ("esm"),
    banner: {
      js: `import { createRequire as $r } from "node:module"; const require = $r(${url}), __filename = ${url};`,
    },
  };
  const { outputFiles, metafile } = require("esbuild").buildSync({
    absWorkingDir: PLUGIN_ROOT,
    entryPoints: [entry],
    tsconfigRaw: "{}",
    bundle: true,
    platform: "node",
    // The bundle lies in the cache, but must find the plugin's files. `plugin_root.cjs` sits beside this file.
    define: { "import.meta.url": url, __dirname: JSON.stringify(__dirname) },
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" },
    minifyWhitespace: true,
    write: false,
    metafile: true,
    logLevel: "silent",
    ...(bundle.endsWith(".mjs") && asModule),
  });
  const sources = [
    "package.json",
    "scripts/lib/system/compiled.cjs",
    ...Object.keys(metafile.inputs).filter((file) => !/node_modules|^\.\./.test(file)),
  ];
  publish(bundle, outputFiles[0]?.text ?? "");
  publish(`${bundle}.json`, JSON.stringify({ sources, stamp: stampOf(sources) }));
}

/** By rename, so that hooks which start together never read half a file. @param {string} path @param {string} text */
function publish(path, text) {
  fs.writeFileSync(`${path}.${process.pid}`, text);
  fs.renameSync(`${path}.${process.pid}`, path);
}

module.exports = { compiled };
