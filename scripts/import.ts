#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Print another tool's plan as a draft of ours. It changes nothing.
//
// Usage: dev-loop import FILE
//        dev-loop import -                          read standard input
//        dev-loop import FILE --steps-at 12,40,77   name the lines at which the steps begin
//
// It reads numbered headings, checkbox lists, and task lists in JSON, YAML or <task> tags: plan mode, Spec Kit,
// OpenSpec, Kiro and the like. Every line ends up in a step or in the background, and none becomes a command.
// A named step runs to the next one, or to a heading above its own rank. Ticked work is left out either way.
// Redirected or piped, the output is the draft alone.
//
// JSON: draft, steps (id, title).
import { fstatSync } from "node:fs";
import { relative, resolve } from "node:path";
import { importPlan } from "./lib/import/import_plan.ts";
import { MAX_PLAN_BYTES } from "./lib/plan/rules/problem.ts";
import { checkoutOf } from "./lib/system/checkout.cjs";
import { cli, done, notice, positive, required } from "./lib/system/cli.ts";
import { readInput } from "./lib/system/files.ts";
import { command, plural } from "./lib/system/rules/text.ts";

const { flags, args } = cli(import.meta.url, { json: { type: "boolean" }, "steps-at": { type: "string" } }, 1);
const file = required("a file, or - for standard input,", args[0]);
const stepsAt = flags["steps-at"]?.split(",").map((line) => positive("each line of --steps-at", line.trim()));
const text = await readInput(file, MAX_PLAN_BYTES);
const imported = importPlan({ text, stepsAt, path: file === "-" ? undefined : nameInRepository(resolve(file)) });

if (!flags.json) process.stdout.write(imported.draft);
const output = fstatSync(process.stdout.fd);
if (!flags.json && (output.isFile() || output.isFIFO())) {
  notice(`Printed a draft of ${plural(imported.steps.length, "step")}, for dev-loop init --plan. No file was changed.`);
} else {
  const named = stepsAt ? ["--steps-at", stepsAt.join(",")] : [];
  const start = `${command("dev-loop", "import", file, ...named)} | dev-loop init --plan -`;
  done(file === "-" ? "dev-loop init --help" : start, imported);
}

/** From the top of the repository, which is how the plan's worktree will see it. */
function nameInRepository(path: string): string {
  const fromTop = relative(checkoutOf(process.cwd())?.root ?? process.cwd(), path);
  return fromTop.startsWith("../") ? path : fromTop;
}
