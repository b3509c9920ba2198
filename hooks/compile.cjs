// Bundles one hook into the cache. Files appear by rename, so hooks that start together never read half of one.
const fs = require("node:fs");
const { join } = require("node:path");

/** @param {{ root: string, cache: string, name: string, index: string, stampOf(sources: string[]): string }} job */
function compile({ root, cache, name, index, stampOf }) {
  const esbuild = require("esbuild");
  fs.mkdirSync(cache, { recursive: true });
  fs.accessSync(cache, fs.constants.W_OK);
  const { outputFiles, metafile } = esbuild.buildSync({
    absWorkingDir: root,
    entryPoints: [`hooks/${name}.ts`],
    tsconfigRaw: "{}",
    bundle: true,
    platform: "node",
    format: "cjs",
    minifyWhitespace: true,
    minifySyntax: true,
    write: false,
    metafile: true,
    logLevel: "silent",
  });
  const sources = ["package.json", ...Object.keys(metafile.inputs).filter((file) => !/node_modules|^\.\./.test(file))];
  const built = { file: `${name}.cjs`, sources, stamp: stampOf(sources) };
  for (const [path = "", text = ""] of [
    [join(cache, built.file), outputFiles[0]?.text],
    [index, JSON.stringify(built)],
  ]) {
    fs.writeFileSync(`${path}.${process.pid}`, text);
    fs.renameSync(`${path}.${process.pid}`, path);
  }
  return built;
}

module.exports = { compile };
