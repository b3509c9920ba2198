#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Merge the base branch in, and check the result.
//
// Usage: dev-loop sync
// It merges the remote's base, or the local base where there is none. After conflicts or red gates, fix the files and
// run it again. A step's edits are parked meanwhile.
import { whileOpen } from "./lib/branch/closed_plan.ts";
import { concludeMerge, hasMoved, mergeIn } from "./lib/branch/merge_in.ts";
import { type Snapshot, uncommittedPaths } from "./lib/ledger/rules/snapshot.ts";
import { stepInProgress, stepInTree } from "./lib/ledger/rules/steps.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { park, unpark } from "./lib/step/park.ts";
import { dirtyTreeRemedy } from "./lib/step/rules/next.ts";
import { nextFor, requireWorkable } from "./lib/step/snapshot.ts";
import { cli, done, say } from "./lib/system/cli.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { fetchBase } from "./lib/worktree/base_branch.ts";

cli(import.meta.url, {});
const work = await openWithWorkLock();

await whileOpen(work, "sync", async () => {
  const snapshot = await requireWorkable("sync", work, "sync");
  if (work.ledger.merging) return concludeMerge(work);

  const [tip] = await fetchBase(work);
  if (!tip) return say(`There is no other ${work.ledger.baseBranch} to merge.`);
  if (!(await hasMoved(work, tip))) return say(`Up to date with ${tip.name}.`);
  await parkEdits(snapshot);
  await mergeIn(work, tip);
});
const working = stepInProgress(work.ledger);
if (working) await unpark(work, working);
done((await nextFor(work)).command, { head: work.ledger.head });

async function parkEdits(snapshot: Snapshot): Promise<void> {
  if (uncommittedPaths(snapshot.tree).length === 0) return;
  const step = stepInTree(work.ledger);
  if (step) return park(work, step);
  const remedy = dirtyTreeRemedy(snapshot);
  throw new CliError(EXIT.refused, `Cannot sync: ${remedy.why}`, remedy.command);
}
