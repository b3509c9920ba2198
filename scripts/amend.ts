#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Change a running plan: add, edit, split or drop open steps (a person's decision).
//
// Usage: dev-loop amend --plan FILE|- [--reason TEXT] [--dry-run]
//   --plan     the whole revised plan. Ids never change: a new step takes an unused id, at any position
//   --reason   kept with the steps that are dropped
//   --dry-run  only show what would change
import { join, resolve } from "node:path";
import { asReopened, reopenPlan } from "./lib/branch/closed_plan.ts";
import { suspendStep } from "./lib/ledger/rules/transitions.ts";
import { update } from "./lib/ledger/store.ts";
import { consumeDraft, parseDraft, readDraftText } from "./lib/plan/inputs.ts";
import { acceptedPlan, acceptedPlanText, keepHandEdit, writePlan } from "./lib/plan/plan_file.ts";
import { amend, displacedBy } from "./lib/plan/rules/amend.ts";
import { refreshedPlanText } from "./lib/plan/rules/changes.ts";
import { openForDryRun, openWithWorkLock } from "./lib/step/open_plan.ts";
import { park } from "./lib/step/park.ts";
import { refuseSecretsInCommands } from "./lib/step/plan_commands.ts";
import { nextFor, requireWorkable } from "./lib/step/snapshot.ts";
import { cli, done, ifDryRun, required, say } from "./lib/system/cli.ts";
import { hash } from "./lib/system/rules/hash.ts";
import { command, oneLine } from "./lib/system/rules/text.ts";

const { flags } = cli(import.meta.url, {
  plan: { type: "string" },
  reason: { type: "string" },
  "dry-run": { type: "boolean" },
});
const file = required("--plan", flags.plan);
const reason = flags.reason && oneLine(flags.reason);
const isDryRun = flags["dry-run"] === true;
const draftText = await readDraftText(file);
const work = await (isDryRun ? openForDryRun() : openWithWorkLock());
const { source, plan } = parseDraft(draftText, acceptedPlanText(work));
await requireWorkable("amend the plan", asReopened(work), "drift");

const accepted = await acceptedPlan(work);
const trial = structuredClone(work.ledger);
const foreseen = amend(trial, plan, accepted, reason);
await refuseSecretsInCommands(trial, work.ledger);
await ifDryRun(() => (foreseen.length > 0 ? foreseen.join("\n").split("\n") : ["No step or setting would change."]));
if (isDryRun) {
  say(...foreseen, "Nothing was changed: this is a dry run.");
  const args = process.argv.slice(2).filter((arg) => arg !== "--dry-run");
  done(command("dev-loop", "amend", ...args), { changes: foreseen });
} else {
  const changes = await apply();
  consumeDraft(work, file);
  say(...(changes.length > 0 ? changes : ["No step or setting changed."]));
  done((await nextFor(work)).command, { changes });
}

async function apply(): Promise<string[]> {
  await reopenPlan(work, "amend the plan");
  const displaced = displacedBy(work.ledger, trial);
  if (displaced) await park(work, displaced);
  // Parking has changed what a dropped step's record says, so the trial is out of date.
  const revised = structuredClone(work.ledger);
  amend(revised, plan, accepted, reason);
  const text = refreshedPlanText(source, revised);
  if (resolve(file) !== join(work.root, work.ledger.planDoc)) await keepHandEdit(work);
  // The file goes first: if we die before the ledger follows, it counts as a hand edit, which leads back here.
  await writePlan(work, text);
  return update(work, (ledger) => {
    if (displaced) suspendStep(displaced);
    ledger.planHash = hash(text);
    return amend(ledger, plan, accepted, reason);
  });
}
