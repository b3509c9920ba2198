// Loads a hook's TypeScript and prints its answer. tsx costs ten times a bare Node start, so each hook is compiled once,
// into a cache that is keyed on its sources. Where no cache can be written, tsx runs it after all.
const fs = require("node:fs");
const { join } = require("node:path");

const root = join(__dirname, "..");
const data = process.env.CLAUDE_PLUGIN_DATA;
const cache = data
  ? join(data, "hooks", root.replace(/\W+/g, "-").slice(-150))
  : join(root, "node_modules", ".cache", "dev-loop");

/** @param {string[]} sources */
function stampOf(sources) {
  return sources.map((file) => fs.statSync(join(root, file), { throwIfNoEntry: false })?.ctimeMs).join();
}

/** @param {string} name @returns {Promise<{ answer(payload: unknown): unknown }>} */
async function load(name) {
  const index = join(cache, `${name}.json`);
  let built = fs.existsSync(index) ? JSON.parse(fs.readFileSync(index, "utf8")) : undefined;
  if (!built || built.stamp !== stampOf(built.sources) || !fs.existsSync(join(cache, built.file))) {
    try {
      built = require("./compile.cjs").compile({ root, cache, name, index, stampOf });
    } catch {
      (await import("tsx/esm/api")).register({ tsconfig: false });
      return import(require("node:url").pathToFileURL(join(__dirname, `${name}.ts`)).href);
    }
  }
  return require(join(cache, built.file));
}

/** A hook may answer with the name of a slower one, which then takes over. @param {string} name @param {any} payload */
async function runHook(name, payload) {
  let answer;
  try {
    answer = { handOver: name };
    while (answer?.handOver) answer = /** @type {any} */ (await (await load(answer.handOver)).answer(payload));
  } catch (error) {
    answer = require("./failed.cjs").answerAfterFailure(name, payload, error);
  }
  if (answer) fs.writeSync(1, `${typeof answer === "string" ? answer : JSON.stringify(answer)}\n`);
}

module.exports = { runHook };
