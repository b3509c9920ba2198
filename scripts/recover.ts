#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Deal with a stray commit: undo it and keep its files, or adopt it.
//
// Usage: dev-loop recover [--adopt]
//   --adopt  run the gates and the checks on HEAD and accept it; this completes no step (a person's decision)
import { join } from "node:path";
import type { Ledger } from "../schema/ledger.ts";
import { commitLines } from "./lib/finish/describe.ts";
import { requireCheckpoint } from "./lib/gates/checkpoint.ts";
import { acceptHead } from "./lib/ledger/rules/baseline.ts";
import { type Snapshot, type Stray, uncommittedPaths } from "./lib/ledger/rules/snapshot.ts";
import { stepInProgress, stepInTree } from "./lib/ledger/rules/steps.ts";
import type { OpenPlan } from "./lib/ledger/store.ts";
import { keepHandEdit } from "./lib/plan/plan_file.ts";
import { moveHead, readCommits } from "./lib/step/history.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { park, unpark } from "./lib/step/park.ts";
import { nextFor, requireWorkable } from "./lib/step/snapshot.ts";
import { cli, done, ifDryRun, say } from "./lib/system/cli.ts";
import { changedPaths, commitOf, isAncestor, tryGit } from "./lib/system/git.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { listed, section } from "./lib/system/rules/text.ts";
import { baseTips } from "./lib/worktree/base_branch.ts";
import { judgedFrom, ownMergeResult } from "./lib/worktree/merge_result.ts";
import { mergeFile, restoreFiles, withFilesOf } from "./lib/worktree/safekeeping/files.ts";
import { keepRef, moveBranchBack } from "./lib/worktree/safekeeping/refs.ts";
import { workingTree } from "./lib/worktree/working_tree.ts";

const { flags } = cli(import.meta.url, { adopt: { type: "boolean" } });
const work = await openWithWorkLock();
await ifDryRun(async () => {
  const commits = await commitLines(work.root, [work.ledger.head]);
  if (commits.length === 0) return ["The plan would go on from HEAD, which has no new commit."];
  return section(
    "If the gates pass, the plan takes in these commits, which no step made and nobody reviewed",
    commits,
    10,
  );
});
const snapshot = await requireWorkable("recover", work, "stray", "drift", "sync");
const { stray } = snapshot;

if (!stray) {
  say("There is no stray commit.");
} else if (flags.adopt) {
  await adoptStray(work, stray, snapshot);
} else if (stray.kind === "undo") {
  const ref = await undoStray(work, snapshot);
  const undone = `Undid ${stray.head.slice(0, 7)} and kept its files`;
  say(`${undone}: the branch is back at ${work.ledger.head.slice(0, 7)}. That commit stays under ${ref}.`);
} else {
  const why = "it is pushed, or comes from a merge or a rebase, so its changes are not this step's alone";
  const next = stray.kind === "adopt" ? "dev-loop recover --adopt" : "dev-loop resume";
  throw new CliError(EXIT.person, `Cannot undo HEAD: ${why}`, next);
}
done((await nextFor(work)).command);

/**
 * Puts the branch back at the last accepted commit, keeping the working files.
 * A hard reset has also taken accepted changes out of the files. Left so, the next commit would revert them.
 * Returns the ref that keeps the stray commit.
 */
async function undoStray(work: OpenPlan, { tree, drift }: Snapshot): Promise<string> {
  const { root, ledger } = work;
  const workingFiles = tree.hash || "HEAD";
  const fork = (await tryGit(root)`merge-base HEAD ${ledger.head}`).stdout.trim() || ledger.head;
  const accepted = await changedPaths(root, fork, ledger.head, drift ? [] : [ledger.planDoc]);
  const edited = new Set(await changedPaths(root, fork, workingFiles, [ledger.planDoc]));

  const lost = accepted.filter((path) => !edited.has(path));
  if (lost.includes(ledger.planDoc)) await keepHandEdit(work);
  await restoreFiles(work, { from: ledger.head, paths: lost });

  const differing = new Set(await changedPaths(root, ledger.head, workingFiles));
  const editedToo = accepted.filter((path) => edited.has(path) && differing.has(path));
  const doubtful: string[] = [];
  await withFilesOf(work, ledger.head, editedToo, async (acceptedFiles) => {
    for (const path of editedToo) {
      const sides = { ours: join(root, path), base: fork, theirs: join(acceptedFiles, path) };
      if (!(await mergeFile(work, path, sides))) doubtful.push(path);
    }
  });
  if (doubtful.length > 0) say(`Warning: check that these still hold the last step's changes: ${listed(doubtful)}`);
  return moveBranchBack(work, ledger.head);
}

/** Uncommitted edits are parked meanwhile, so that the gates see the commit alone. */
async function adoptStray(work: OpenPlan, stray: Stray, { tree }: Snapshot): Promise<void> {
  const loose = {};
  if (uncommittedPaths(tree).length > 0) await park(work, stepInTree(work.ledger) ?? loose);
  try {
    await acceptIfItPasses(work, stray);
    say(`Adopted ${stray.head.slice(0, 7)}. It completes no step.`);
  } finally {
    await unpark(work, stepInProgress(work.ledger) ?? loose);
  }
}

async function acceptIfItPasses(work: OpenPlan, { head, kind }: Stray): Promise<void> {
  // After a rebase, git may have collected that commit.
  const lastAccepted = await commitOf(work.root, work.ledger.head);
  const tree = await workingTree(work);
  const from = await startingTree(work, lastAccepted);
  const retryCommand = kind === "undo" && !work.ledger.oneOff ? "dev-loop recover" : "dev-loop recover --adopt";
  const { results } = await requireCheckpoint(
    { work, kind: "adopted", tree, from, retryCommand },
    { what: `adopt ${head.slice(0, 7)}`, advice: "Commit a fix and adopt again" },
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
