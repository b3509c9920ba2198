#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Merge the base branch in, and gate the result.
//
// Usage: dev-loop sync
// It merges origin/<base>, or the local base where there is none. After conflicts or red gates, fix the files and run
// it again. A step's edits are parked meanwhile.
import { concludeMerge, hasMoved, mergeBase } from "./lib/finish/merge_base_branch.ts";
import { uncommittedPaths } from "./lib/ledger/rules/snapshot.ts";
import { stepInProgress, stepInTree } from "./lib/ledger/rules/steps.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { park, unpark } from "./lib/step/park.ts";
import { dirtyTreeRemedy } from "./lib/step/rules/next.ts";
import { nextFor, requireWorkable } from "./lib/step/snapshot.ts";
import { cli, done, say } from "./lib/system/cli.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { baseTips, fetchBase } from "./lib/worktree/base_branch.ts";

cli(import.meta.url, {});
const work = await openWithWorkLock();
const snapshot = await requireWorkable("sync", work, "sync");

if (work.ledger.merging) await concludeMerge(work);
else {
  await fetchBase(work);
  const [tip] = await baseTips(work);
  const current = stepInTree(work.ledger);
  if (!tip) say(`There is no other ${work.ledger.baseBranch} to merge.`);
  else if (!(await hasMoved(work, tip))) say(`Up to date with ${tip.name}.`);
  else {
    if (uncommittedPaths(snapshot.tree).length > 0) {
      if (!current) {
        throw new CliError(
          EXIT.refused,
          `Cannot sync: ${dirtyTreeRemedy(snapshot).why}`,
          dirtyTreeRemedy(snapshot).command,
        );
      }
      await park(work, current);
    }
    await mergeBase(work, tip);
  }
}
const working = stepInProgress(work.ledger);
if (working) await unpark(work, working);
done((await nextFor(work)).command, { head: work.ledger.head });
