// tsx costs ten times a bare Node start, which is too much for what runs all day: the hooks and `status`.
// Each of those is bundled once, into a cache that is keyed on its sources. Plain CommonJS, since it stands in for tsx.
const fs = require("node:fs");
const { PLUGIN_ROOT } = require("./runtime.cjs");

const data = process.env.CLAUDE_PLUGIN_DATA;
// Two versions of the plugin share one data folder.
const CACHE = data
  ? `${data}/compiled/${PLUGIN_ROOT.replace(/\W+/g, "-").slice(-150)}`
  : `${PLUGIN_ROOT}/node_modules/.cache/dev-loop`;

/** @param {string[]} sources */
function stampOf(sources) {
  return sources.map((file) => fs.statSync(`${PLUGIN_ROOT}/${file}`, { throwIfNoEntry: false })?.ctimeMs).join();
}

/**
 * The bundle of a source file, or undefined where none can be made; then tsx has to run the source.
 * @param {string} entry relative to the plugin's root
 * @param {"hook" | "verb"} kind a hook has exports, and a verb has top-level await
 */
function compiled(entry, kind) {
  const bundle = `${CACHE}/${entry.replace(/\W/g, "-")}.js`;
  try {
    if (!isFresh(bundle)) {
      const { text, sources } = bundleOf(entry, kind);
      publish(bundle, text);
      publish(`${bundle}.json`, JSON.stringify({ sources, stamp: stampOf(sources) }));
    }
    return bundle;
  } catch {
    return undefined;
  }
}

/**
 * The bundle's text, and the files whose change outdates it. It throws at once if the cache cannot be written.
 * Its packages are loaded only here, since most runs find a fresh bundle.
 * @param {string} entry @param {"hook" | "verb"} kind
 */
function bundleOf(entry, kind) {
  fs.mkdirSync(CACHE, { recursive: true });
  fs.accessSync(CACHE, fs.constants.W_OK);
  const url = JSON.stringify(require("node:url").pathToFileURL(`${PLUGIN_ROOT}/${entry}`).href);
  const { outputFiles, metafile } = require("esbuild").buildSync({
    absWorkingDir: PLUGIN_ROOT,
    entryPoints: [entry],
    tsconfigRaw: "{}",
    bundle: true,
    platform: "node",
    // The bundle lies in the cache, but must find the plugin's files. `runtime.cjs` sits beside this file.
    define: { "import.meta.url": url, __dirname: JSON.stringify(__dirname) },
    // Its main file hides its imports from a bundler.
    alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js", ...(kind === "verb" && builtinStubs()) },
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
    sources: ["package.json", "scripts/lib/system/compiled.cjs", ...ours],
  };
}

/**
 * A verb has top-level await, which esbuild allows only in an ES module. But V8 keeps bytecode only for a script.
 * With Node's own modules behind these stubs, the ES module has no `import` left, and can be an async function's body.
 */
function builtinStubs() {
  const stubs = require("node:module").builtinModules.flatMap((name) => {
    const stub = `data:text/javascript,module.exports=requireBuiltin("${name}")`;
    return [name, `node:${name}`].map((spelling) => [spelling, stub]);
  });
  return Object.fromEntries(stubs);
}

/** @param {string} bundle */
function isFresh(bundle) {
  if (!fs.existsSync(`${bundle}.json`) || !fs.existsSync(bundle)) return false;
  const { sources, stamp } = JSON.parse(fs.readFileSync(`${bundle}.json`, "utf8"));
  return stamp === stampOf(sources);
}

/**
 * Runs a bundle with the bytecode of its first run, which halves the cost of a guard.
 * Call `keepBytecode` after the bundle's work, when V8 has compiled the functions that it uses.
 * @param {string} bundle
 */
function loadBundle(bundle) {
  const source = fs.readFileSync(bundle);
  const kept = fs.existsSync(`${bundle}.v8`) ? fs.readFileSync(`${bundle}.v8`) : undefined;
  // V8 checks its own version, but of the source only the length. So the file starts with the source that it is for.
  const cachedData = kept?.subarray(0, source.length).equals(source) ? kept.subarray(source.length) : undefined;
  const wrapped = `(async (module, require, requireBuiltin, __filename) => {"use strict";${source.toString()}\n})`;
  const script = new (require("node:vm").Script)(wrapped, { filename: bundle, cachedData });
  const loaded = { exports: {} };
  /** @type {Promise<void>} */
  const ended = script.runInThisContext()(loaded, require, require, bundle);

  function keepBytecode() {
    if (cachedData && !script.cachedDataRejected) return;
    try {
      publish(`${bundle}.v8`, Buffer.concat([source, script.createCachedData()]));
    } catch {
      // A cache that cannot be written only costs time.
    }
  }
  return { exports: ended.then(() => loaded.exports), keepBytecode };
}

/** By rename, so that hooks which start together never read half a file. @param {string} path @param {string | Buffer} content */
function publish(path, content) {
  fs.writeFileSync(`${path}.${process.pid}`, content);
  fs.renameSync(`${path}.${process.pid}`, path);
}

module.exports = { compiled, loadBundle };
