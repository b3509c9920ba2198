// Accepts a commit that dev-loop did not make, once it has walked the same checkpoint as any other.
import type { Ledger } from "../../../schema/ledger.ts";
import { requireCheckpoint } from "../gates/checkpoint.ts";
import { acceptHead } from "../ledger/rules/baseline.ts";
import { type Snapshot, type Stray, uncommittedPaths } from "../ledger/rules/snapshot.ts";
import { stepInProgress, stepInTree } from "../ledger/rules/steps.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { moveHead, readCommits } from "../step/history.ts";
import { bringEditsBack, park, takeEditsOut, unpark } from "../step/park.ts";
import { say } from "../system/cli.ts";
import { changedPaths, commitOf, isAncestor, tryGit } from "../system/git.ts";
import { baseTips } from "../worktree/base_branch.ts";
import { judgedFrom, ownMergeResult } from "../worktree/merge_result.ts";
import { keepRef } from "../worktree/safekeeping/refs.ts";
import { workingTree } from "../worktree/working_tree.ts";

/** Uncommitted edits are parked meanwhile, so that the gates see the commit alone. */
export async function adoptStray(work: OpenPlan, stray: Stray, { tree }: Snapshot): Promise<void> {
  const isDirty = uncommittedPaths(tree).length > 0;
  const current = stepInTree(work.ledger);
  if (isDirty && current) await park(work, current);
  const looseEdits = isDirty && !current ? await takeEditsOut(work) : undefined;
  try {
    await acceptIfItPasses(work, stray);
    say(`Adopted ${stray.head.slice(0, 7)}. It completes no step.`);
  } finally {
    if (looseEdits) await bringEditsBack(work, looseEdits, "the uncommitted edits");
    const working = stepInProgress(work.ledger);
    if (working) await unpark(work, working);
  }
}

async function acceptIfItPasses(work: OpenPlan, { head, kind }: Stray): Promise<void> {
  // After a rebase, git may have collected that commit.
  const lastAccepted = await commitOf(work.root, work.ledger.head);
  const tree = await workingTree(work);
  const from = await startingTree(work, lastAccepted);
  const { results } = await requireCheckpoint(
    work,
    { kind: "adopted", tree, from },
    {
      what: `adopt ${head.slice(0, 7)}`,
      advice: "Commit a fix and adopt again",
      retryCommand: kind === "undo" ? "dev-loop recover" : "dev-loop recover --adopt",
    },
  );
  if (lastAccepted) await keepRef(work, "before-adopt", lastAccepted);
  const mended = lastAccepted ? await mendedMergesSince(work, lastAccepted) : [];
  await moveHead(work, (ledger) => {
    acceptHead(ledger, head, results);
    ledger.merging = undefined;
    if (mended.length > 0) ledger.mendedMerges = [...(ledger.mendedMerges ?? []), ...mended];
  });
}

/** The merges whose files differ from git's own result. The branch review and the report show those. */
async function mendedMergesSince(work: OpenPlan, commit: string): Promise<NonNullable<Ledger["mendedMerges"]>> {
  const { root, ledger } = work;
  const notOurs = [commit, ...(await baseTips(work)).map((tip) => tip.commit)];
  const mended = [];
  for (const merge of await readCommits(root, "--merges", "HEAD", "--not", ...notOurs)) {
    const files = await changedPaths(root, await judgedFrom(root, merge), merge.tree, [ledger.planDoc]);
    if (files.length > 0) mended.push({ commit: merge.hash, from: ledger.baseBranch, files });
  }
  return mended;
}

/**
 * What HEAD is judged against. A merge or a rebase by hand brings the base's changes along, and those are not the
 * plan's doing. So it is git's own merge of the last accepted commit with as much of the base as HEAD holds.
 */
async function startingTree(work: OpenPlan, lastAccepted: string | undefined): Promise<string> {
  const { root } = work;
  const tips = (await baseTips(work)).map(({ commit }) => commit);
  const base = tips.length > 0 ? (await tryGit(root)`merge-base HEAD ${tips}`).stdout.trim() : "";
  if (!lastAccepted) return base || ((await commitOf(root, work.ledger.baseline.commit)) ?? "HEAD");
  if (!base || (await isAncestor(root, base, lastAccepted))) return lastAccepted;
  if (await isAncestor(root, lastAccepted, base)) return base;
  return ownMergeResult(root, [lastAccepted, base], "HEAD");
}
