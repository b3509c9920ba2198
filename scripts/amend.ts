#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Change a running plan: add, edit, split or drop open steps (a person's decision).
//
// Usage: dev-loop amend --plan FILE|- [--reason TEXT] [--dry-run]
//   --plan     the whole revised plan. Ids never change: a new step takes an unused id, at any position
//   --reason   kept with the steps that are dropped
//   --dry-run  only show what would change
import { join, resolve } from "node:path";
import { suspendStep } from "./lib/ledger/rules/transitions.ts";
import { update } from "./lib/ledger/store.ts";
import { consumeDraft, readPlan } from "./lib/plan/draft.ts";
import { acceptedPlan, keepHandEdit, writePlan } from "./lib/plan/plan_file.ts";
import { amend, displacedBy } from "./lib/plan/rules/amend.ts";
import { refreshedPlanText } from "./lib/plan/rules/changes.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { park } from "./lib/step/park.ts";
import { nextFor, requireWorkable } from "./lib/step/snapshot.ts";
import { cli, done, required, say } from "./lib/system/cli.ts";
import { hash } from "./lib/system/rules/hash.ts";
import { command, oneLine } from "./lib/system/rules/text.ts";

const { flags } = cli(import.meta.url, {
  plan: { type: "string" },
  reason: { type: "string" },
  "dry-run": { type: "boolean" },
});
const file = required("--plan", flags.plan);
const reason = flags.reason && oneLine(flags.reason);
const { source, plan } = await readPlan(file);
const work = await openWithWorkLock();
await requireWorkable("amend the plan", work, "drift");

const accepted = await acceptedPlan(work);
const trial = structuredClone(work.ledger);
let changes = amend(trial, plan, accepted, reason);
if (flags["dry-run"]) {
  say(...changes, "Nothing was changed: this is a dry run.");
  done(command("dev-loop", "amend", ...process.argv.slice(2).filter((arg) => arg !== "--dry-run")), { changes });
} else {
  const displaced = displacedBy(work.ledger, trial);
  if (displaced) await park(work, displaced);
  const revised = structuredClone(work.ledger);
  amend(revised, plan, accepted, reason);
  // The file goes first: if we die before the ledger follows, it counts as a hand edit, which leads back here.
  const text = refreshedPlanText(source, revised);
  if (resolve(file) !== join(work.root, work.ledger.planDoc)) await keepHandEdit(work);
  await writePlan(work, text);
  changes = await update(work, (ledger) => {
    if (displaced) suspendStep(displaced);
    ledger.planHash = hash(text);
    return amend(ledger, plan, accepted, reason);
  });
  consumeDraft(work, file);
  say(...(changes.length > 0 ? changes : ["No step or setting changed."]));
  done((await nextFor(work)).command, { changes });
}
