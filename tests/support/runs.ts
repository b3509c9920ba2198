// Counts how often a plan of five green steps, one of which edits an old test, runs its suite and its setup.
import { planOf, withPlan } from "./plan.ts";

const testOf = (name, value) =>
  `const { test } = require("node:test");\ntest("${name}", () => require("assert").equal(require("./${name}.js"), ${value}));\n`;
const part = (name, value) => ({
  [`${name}.js`]: `module.exports = ${value};\n`,
  [`${name}.test.js`]: testOf(name, value),
});

export function countRuns(setup) {
  const files = { ".gitignore": "node_modules/\n", ...part("old", 1) };
  const flags = `--no-review --gate 'test=echo >> "$HOME/runs"; node --test' --setup 'echo >> "$HOME/setups"; ${setup}'`;
  return withPlan({ files, flags, plan: planOf("", "", "", "", "") }, async ({ box, work }) => {
    for (const change of [part("a", 1), part("b", 1), part("old", 2), part("c", 1), part("d", 1)]) {
      await work.doStep(change);
    }
    await work.sh("dev-loop finish && dev-loop finish merge", 0);
    return { runs: box.at("home").read("runs").length, setups: box.at("home").read("setups").length };
  });
}
