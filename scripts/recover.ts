#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Deal with a stray commit: undo it and keep its files, or adopt it.
//
// Usage: dev-loop recover [--adopt]
//   --adopt  run the gates on HEAD and accept it; this completes no step (a person's decision)
import { requireCheckpoint } from "./lib/gates/checkpoint.ts";
import { acceptHead } from "./lib/ledger/rules/baseline.ts";
import { uncommittedPaths } from "./lib/ledger/rules/snapshot.ts";
import { stepInProgress, stepInTree } from "./lib/ledger/rules/steps.ts";
import { undoStray } from "./lib/recover/undo_stray.ts";
import { followHistory } from "./lib/step/history.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { keepRef, park, unpark } from "./lib/step/park.ts";
import { dirtyTreeRemedy } from "./lib/step/rules/next.ts";
import { nextFor, requireWorkable } from "./lib/step/snapshot.ts";
import { cli, done, say } from "./lib/system/cli.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { workingTree } from "./lib/worktree/working_tree.ts";

const { flags } = cli(import.meta.url, { adopt: { type: "boolean" } });
const work = await openWithWorkLock();
const { ledger } = work;
const snapshot = await requireWorkable("recover", work, "stray", "drift", "sync");
const { stray } = snapshot;

if (!stray) say("There is no stray commit.");
else if (flags.adopt) await adopt(stray.head);
else if (stray.kind !== "undo") {
  const why =
    "Cannot undo HEAD: it is pushed, or comes from a merge or a rebase, so its changes are not this step's alone";
  throw new CliError(EXIT.person, why, stray.kind === "adopt" ? "dev-loop recover --adopt" : "dev-loop resume");
} else await undo(stray.head);
done((await nextFor(work)).command);

async function undo(head: string): Promise<void> {
  const ref = await keepRef(work, "recovered", head);
  await undoStray(work, head, snapshot);
  say(
    `Undid ${head.slice(0, 7)} and kept its files: the branch is back at ${ledger.head.slice(0, 7)}. That commit stays under ${ref}.`,
  );
}

async function adopt(head: string): Promise<void> {
  const current = stepInTree(ledger);
  const loose = uncommittedPaths(snapshot.tree).length > 0;
  if (loose && !current) {
    const { why, command } = dirtyTreeRemedy(snapshot);
    throw new CliError(EXIT.refused, `Cannot gate HEAD: ${why}`, command);
  }
  if (loose && current) await park(work, current);
  try {
    const retryCommand = stray?.kind === "undo" ? "dev-loop recover" : "dev-loop recover --adopt";
    const advice = "Commit a fix and adopt again";
    const tree = await workingTree(work);
    const what = `adopt ${head.slice(0, 7)}`;
    const { results } = await requireCheckpoint(
      work,
      { kind: "adopted", tree, from: ledger.head },
      { what, advice, retryCommand },
    );
    await keepRef(work, "before-adopt", ledger.head).catch(() => {}); // Git may have collected that commit.
    await followHistory(work, (ledger) => {
      acceptHead(ledger, head, results);
      ledger.merging = undefined;
    });
    say(`Adopted ${head.slice(0, 7)}. It completes no step.`);
  } finally {
    const working = stepInProgress(work.ledger);
    if (working) await unpark(work, working);
  }
}
