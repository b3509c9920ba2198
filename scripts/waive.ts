#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Accept one objection, by the key printed with it (a person's decision).
//
// Usage: dev-loop waive KEY --reason TEXT [--plan-wide]
//        dev-loop waive --undo KEY
//   KEY          empty-diff, no-gates, gate:<name>, review, commit-hook, or a key in [brackets]
//   --plan-wide  for every step and for the finish, not only for this step
//   --undo       withdraw a waiver; that is not a person's decision
// The commit records the waiver and its reason.
import { stepInTree } from "./lib/ledger/rules/steps.ts";
import { update } from "./lib/ledger/store.ts";
import { openWithoutWorkLock } from "./lib/step/open_plan.ts";
import { waive, withdrawWaiver } from "./lib/step/rules/waive.ts";
import { nextFor } from "./lib/step/snapshot.ts";
import { cli, done, required, say } from "./lib/system/cli.ts";
import { workingTree } from "./lib/worktree/working_tree.ts";

const { flags, args } = cli(
  import.meta.url,
  { reason: { type: "string" }, "plan-wide": { type: "boolean" }, undo: { type: "boolean" } },
  1,
);
const key = required("KEY", args[0]);
const reason = flags.undo ? "" : required("--reason", flags.reason);
const planWide = flags["plan-wide"] === true;
const work = await openWithoutWorkLock();
const tree = await workingTree(work);
if (flags.undo) {
  await update(work, (ledger) => withdrawWaiver(ledger, stepInTree(ledger), tree, key));
  say(`Withdrew the waiver of ${key}.`);
} else {
  await update(work, (ledger) => waive(ledger, stepInTree(ledger), tree, { key, reason, planWide }));
  say(`Waived ${key} for ${planWide ? "the whole plan" : "this step"}.`);
}
done((await nextFor(work)).command ?? "dev-loop finish", { key });
