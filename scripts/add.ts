#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Append a step: a small change, feedback on a pull request, or something that the plan lacks.
//
// Usage: dev-loop add TITLE [--goal TEXT] [--now]
//   --goal  what is true afterwards (default: the title)
//   --now   start it at once, with the uncommitted changes
// It needs no approval, since the step has no Check, depends on nothing and declares no weakened check.
// For those, use `dev-loop amend`.
import type { Step } from "../schema/ledger.ts";
import { asReopened, reopenPlan } from "./lib/branch/closed_plan.ts";
import { uncommittedPaths } from "./lib/ledger/rules/snapshot.ts";
import { stepById, stepInTree } from "./lib/ledger/rules/steps.ts";
import { newStep } from "./lib/ledger/rules/transitions.ts";
import { update } from "./lib/ledger/store.ts";
import { planText, writePlan } from "./lib/plan/plan_file.ts";
import { withAddedStep } from "./lib/plan/rules/amend.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { nextFor, requireWorkable } from "./lib/step/snapshot.ts";
import { takeUpStep } from "./lib/step/take_up_step.ts";
import { cli, done, required, say } from "./lib/system/cli.ts";
import { unattendedStepId } from "./lib/system/environment.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { hash } from "./lib/system/rules/hash.ts";
import { command, oneLine } from "./lib/system/rules/text.ts";

const { flags, args } = cli(import.meta.url, { goal: { type: "string" }, now: { type: "boolean" } }, 1);
const title = oneLine(required("TITLE", args[0]));
const work = await openWithWorkLock();
const { tree } = await requireWorkable("add a step", asReopened(work));
const { text, step: planned } = withAddedStep(planText(work) ?? "", work.ledger, { title, goal: flags.goal });

// `add` is safe to repeat: a step that says the same and is still to be done is this step.
const existing = work.ledger.steps.find(
  (step) => step.title === planned.title && step.goal === planned.goal && /^(?:pending|in-progress)$/.test(step.status),
);
if (flags.now) requireFreeTree(existing);
await reopenPlan(work, "add a step");
if (!existing) {
  // The file goes first: if we die before the ledger follows, it counts as a hand edit, which `amend` takes in.
  await writePlan(work, text);
  await update(work, (ledger) => {
    ledger.steps.push(newStep(planned));
    ledger.planHash = hash(text);
  });
}
const step = existing ?? stepById(work.ledger, planned.id);
say(`${existing ? "The plan already has" : "Added"} step ${step.id}: ${step.title}`);
if (flags.now) {
  const { next, fields } = await takeUpStep(work, step, tree);
  done(next, fields);
} else done((await nextFor(work, tree)).command, { step: { id: step.id, title: step.title, goal: step.goal } });

function requireFreeTree(wanted: Step | undefined): void {
  const current = stepInTree(work.ledger);
  const goal = flags.goal === undefined ? [] : [`--goal=${oneLine(flags.goal)}`];
  const refused = (why: string): CliError =>
    new CliError(EXIT.refused, `Cannot start a new step now: ${why}`, command("dev-loop", "add", ...goal, "--", title));
  if (unattendedStepId() !== undefined) throw refused("this unattended session works on one step only");
  if (!current || current === wanted) return;
  if (current.status === "in-progress") throw refused(`step ${current.id} is in progress`);
  if (uncommittedPaths(tree).length > 0) throw refused(`the uncommitted changes belong to blocked step ${current.id}`);
}
