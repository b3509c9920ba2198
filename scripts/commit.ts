#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Commit the verified tree as the step's one commit, and advance.
//
// Usage: dev-loop commit
import { stepInProgress } from "./lib/ledger/rules/steps.ts";
import { commitStep } from "./lib/step/commit_step.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { refusal } from "./lib/step/rules/action.ts";
import { nextAction } from "./lib/step/rules/next.ts";
import { nextFor, requireWorkable } from "./lib/step/snapshot.ts";
import { cli, done, say } from "./lib/system/cli.ts";

cli(import.meta.url, {});
const work = await openWithWorkLock();
const { ledger } = work;
const snapshot = await requireWorkable("commit", work);
const action = nextAction(snapshot);
const lastDone = ledger.steps.find(({ commit }) => commit === ledger.head);

if (action.kind === "commit" && action.step) {
  const { subject, added } = await commitStep(work, action.step, snapshot.tree.hash);
  const next = await nextFor(work);
  say(`Committed ${ledger.head.slice(0, 7)}: ${subject}`);
  say(...added.map(({ id, title }) => `Added step ${id}: ${title}`), `Now: ${next.why}`);
  done(next.command, { step: action.step.id, commit: ledger.head, added: added.map(({ id }) => id) });
} else if (lastDone && !stepInProgress(ledger) && snapshot.tree.changed.length === 0) {
  say(`Step ${lastDone.id} is committed already, as ${ledger.head.slice(0, 7)}.`);
  done(action.command, { step: lastDone.id, commit: ledger.head });
} else {
  throw refusal(action.step?.status === "in-progress" ? `commit step ${action.step.id}` : "commit", action);
}
