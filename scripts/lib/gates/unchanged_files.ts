// A result counts only if the files stayed as they were while the gates ran.
import { dirname } from "node:path";
import { isOurs } from "../ledger/rules/own_files.ts";
import { say } from "../system/cli.ts";
import { changedPaths, gitList } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { listed } from "../system/rules/text.ts";
import { workingTree } from "../worktree/working_tree.ts";
import type { Candidate } from "./checks/check.ts";
import { type Stamps, stampsOf, writtenSince } from "./file_stamps.ts";
import type { GateRuns } from "./site.ts";

/**
 * A file that was changed and changed back, as by `git stash` and `git stash pop`, voids a pass, and the gates run again.
 * If that run writes the file too, it is a gate's own doing, such as a code generator's, and is let be from then on.
 */
export async function onUnchangedFiles(candidate: Candidate, run: () => Promise<GateRuns>): Promise<GateRuns> {
  const { root, ledger } = candidate.work;
  const watchedRun = async (): Promise<{ runs: GateRuns; written: string[] }> => {
    const before = await stampTree(candidate);
    const runs = await run();
    await refuseChanges(candidate, runs);
    return { runs, written: await writtenSince(root, before) };
  };
  const first = await watchedRun();
  if (first.written.length === 0) return first.runs;

  say(`Files changed while the gates ran, and changed back, so they run again: ${listed(first.written)}`);
  const second = await watchedRun();
  const inSecondOnly = second.written.filter((path) => !first.written.includes(path));
  if (inSecondOnly.length > 0) throw filesChanged(candidate, inSecondOnly);
  if (second.written.length > 0) (ledger.rewrittenByGates ??= []).push(...second.written);
  return second.runs;
}

/** The tree must be staged. A deleted file that came back for a while shows only in its folder. */
async function stampTree({ work, tree }: Candidate): Promise<Stamps> {
  const { root, ledger } = work;
  const files = await gitList(root)`ls-files -z --recurse-submodules`;
  const present = new Set(files);
  const deleted = tree.changed.filter((path) => !present.has(path));
  const rewritten = new Set(ledger.rewrittenByGates);
  const watched = [...files, ...deleted.map(dirname)].filter((path) => !rewritten.has(path));
  return stampsOf(
    root,
    watched.filter((path) => !isOurs(path) && path !== ledger.planDoc),
  );
}

export async function refuseChanges(candidate: Candidate, runs?: GateRuns): Promise<void> {
  const before = candidate.tree;
  const after = await workingTree(candidate.work);
  if (after.hash === before.hash && after.withheld.length === 0) return;
  const paths = after.unhashable ? after.changed : await changedPaths(candidate.work.root, before.hash, after.hash);
  // Some runners leave files behind only when they fail, and then the failure is the news.
  for (const [{ name }, { red, log }] of runs ?? []) if (red) say(`${name}: red (${red.why}). Log: ${log}`);
  throw filesChanged(candidate, [...paths, ...after.withheld.map(({ message }) => message)]);
}

function filesChanged({ retryCommand }: Candidate, paths: string[]): CliError {
  const cause = `files changed while the gates ran, so the result is stale: ${listed(paths, 20)}`;
  const advice = "If a gate wrote them, remove them or ignore them in git; keep only what belongs in the commit";
  return new CliError(EXIT.failed, `Cannot record a pass: ${cause}. ${advice}`, retryCommand);
}
