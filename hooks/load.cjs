// Runs a hook, compiled where it can be and through tsx where not, and prints its answer.
const fs = require("node:fs");
const { compiled } = require("../scripts/lib/system/compiled.cjs");
const { trace } = require("../scripts/lib/system/debug.cjs");

/** @param {string} name @returns {Promise<{ answer(payload: unknown): unknown }>} */
async function load(name) {
  const bundle = compiled(`hooks/${name}.ts`, "cjs");
  if (bundle) return require(bundle);
  (await import("tsx/esm/api")).register({ tsconfig: false });
  return import(`./${name}.ts`);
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
  trace("hook", `${name} answers ${JSON.stringify(answer) ?? "nothing"}`);
  if (answer) fs.writeSync(1, `${typeof answer === "string" ? answer : JSON.stringify(answer)}\n`);
}

module.exports = { runHook };
