// Compiles the verbs once for a test run, with the function that the product uses for `status` and the hooks.
// Through tsx each of the suite's thousands of calls would cost a third of a second.
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { compiled } from "../../scripts/lib/system/compiled.cjs";
import { BIN, ROOT } from "./sandbox.ts";

/** Writes a program into `folder` that takes the arguments of `bin/dev-loop`, and returns its path. */
export function compileVerbs(folder) {
  const bundles = {};
  for (const file of readdirSync(join(ROOT, "scripts")).filter((name) => name.endsWith(".ts"))) {
    const bundle = compiled(`scripts/${file}`, "mjs");
    if (!bundle) throw new Error(`Cannot compile scripts/${file}; \`npm run check\` says why`);
    bundles[file.slice(0, -".ts".length).replaceAll("_", "-")] = pathToFileURL(bundle).href;
  }
  const launcher = join(folder, "dev-loop.cjs");
  const source = `#!/usr/bin/env node
const bundle = ${JSON.stringify(bundles)}[process.argv[2]];
if (bundle) process.argv.splice(2, 1);
import(bundle ?? ${JSON.stringify(pathToFileURL(BIN).href)});
`;
  writeFileSync(launcher, source, { mode: 0o755 });
  return launcher;
}
