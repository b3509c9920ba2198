#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Accept objections, by the keys printed with them (a person's decision).
//
// Usage: dev-loop waive KEY... --reason TEXT [--step ID] [--plan-wide]
//        dev-loop waive --undo KEY... [--step ID]
//   KEY          empty-diff, no-gates, gate:<name>, review, commit-hook, or a key in [brackets]
//   --reason     in the person's own words; the commit records it
//   --step       for a step that is not in progress; a blocked one is queued again
//   --plan-wide  for every step and for the finish, not only for this step
//   --undo       withdraw a waiver, which anyone may do
import { gateKey, isUnfilledBlank, waiversOf } from "./lib/ledger/rules/objections.ts";
import { gatesOf } from "./lib/ledger/rules/settings.ts";
import { stepById, stepInTree } from "./lib/ledger/rules/steps.ts";
import { update } from "./lib/ledger/store.ts";
import { waivedItem } from "./lib/report/rules/waived.ts";
import { openWithoutWorkLock } from "./lib/step/open_plan.ts";
import { treeForWaivers } from "./lib/step/park.ts";
import { waive, withdrawWaiver } from "./lib/step/rules/waive.ts";
import { nextFor } from "./lib/step/snapshot.ts";
import { queueIfBlocked } from "./lib/step/take_up_step.ts";
import { cli, done, ifDryRun, required, say } from "./lib/system/cli.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { listed, section } from "./lib/system/rules/text.ts";

const { flags, args: keys } = cli(
  import.meta.url,
  {
    reason: { type: "string" },
    step: { type: "string" },
    "plan-wide": { type: "boolean" },
    undo: { type: "boolean" },
  },
  Infinity,
);
required("KEY", keys[0]);
const reason = flags.undo ? "" : required("--reason", flags.reason);
if (isUnfilledBlank(reason)) throw new CliError(EXIT.usage, `Cannot waive: put the reason in place of ${reason}`);

const work = await openWithoutWorkLock();
const step = flags.step === undefined ? stepInTree(work.ledger) : stepById(work.ledger, flags.step);
if (step?.status === "done") {
  throw new CliError(EXIT.refused, `Cannot change step ${step.id}'s waivers: it is done`, "dev-loop status");
}
const tree = await treeForWaivers(work, step);
const planWide = flags["plan-wide"] === true;
await update(work, (ledger) => {
  for (const key of new Set(keys)) {
    if (flags.undo) withdrawWaiver(ledger, step, tree, key);
    else waive(ledger, step, tree, { key, reason, planWide });
  }
});

let scope = step && !planWide ? `step ${step.id} (${step.title})` : "the whole plan";
if (waiversOf(work.ledger).some(({ key, merge }) => merge && keys.includes(key))) scope = "this merge";
await ifDryRun(() => [
  ...section(`For ${scope}, it accepts`, keys.flatMap(accepted), 25),
  `The commit will record as your reason: "${reason}"`,
]);
if (flags.undo) say(`Withdrew the waiver of ${listed(keys)}.`);
else say(`Waived ${listed(keys)} for ${scope}.`);
if (step && flags.step !== undefined && !flags.undo) await queueIfBlocked(work, step);
done((await nextFor(work)).command ?? "dev-loop finish", { key: keys[0], keys });

/** What a key stands for, in words. */
function accepted(key: string): string[] {
  const { ledger } = work;
  const gate = gatesOf(ledger, step).find(({ name }) => gateKey(name) === key);
  const waiver = waiversOf(ledger, step).find((candidate) => candidate.key === key);
  if (waiver?.about || !gate) return [waiver?.about ?? waivedItem({ key, reason })];
  const result = (step?.evidence?.gates ?? ledger.checked)?.results.find(({ name }) => name === gate.name);
  const failures = result?.why ? [result.why] : (result?.known?.examples ?? []);
  return [
    `that the gate ${gate.name} is not run: ${gate.command}`,
    ...section("It failed when it last ran", failures, 5),
  ];
}
