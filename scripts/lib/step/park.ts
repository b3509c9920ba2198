// Takes a step's edits out of the tree and brings them back. They wait under a ref: the stash is shared by all worktrees.
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Step } from "../../../schema/ledger.ts";
import { followSubmodules } from "../gates/prepare_checkout.ts";
import { homeFolder } from "../ledger/paths.ts";
import { isOurs, LEDGER } from "../ledger/rules/own_files.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { say } from "../system/cli.ts";
import { git, gitFailure, gitLine, gitList, tryGit } from "../system/git.ts";
import { except, restorePaths } from "../system/git_index.ts";
import { unmergedPaths } from "../system/git_queries.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { listed, plural } from "../system/rules/text.ts";
import { copyPaths, keepOverwritten, onDisk } from "../worktree/ignored.ts";
import { stage } from "../worktree/working_tree.ts";

/** Keeps a commit alive under `refs/dev-loop/<slug>/`. */
export async function keepRef({ root, slug }: OpenPlan, name: string, commit: string): Promise<string> {
  const ref = `refs/dev-loop/${slug}/${name}-${commit.slice(0, 7)}`;
  await git(root)`update-ref ${ref} ${commit}`;
  return ref;
}

/** Holds the files that only the parked step's own `.gitignore` ignores, since its commit cannot. */
function shelfOf(work: OpenPlan, ref: string): string {
  return join(homeFolder(work), "parked", ref.replace("refs/dev-loop/", ""));
}

export async function park(work: OpenPlan, step: Step): Promise<void> {
  const { root, ledger } = work;
  await unpark(work, step); // Edits that were parked earlier join the new ones.
  const tree = await stage(work, { includeWithheld: true });
  if (tree.unhashable) {
    throw new CliError(EXIT.refused, `Cannot park step ${step.id}: ${tree.unhashable.why}`, tree.unhashable.command);
  }
  const message = `Parked edits of step ${step.id}`;
  const commit =
    tree.changed.length > 0 && (await gitLine(root)`commit-tree --no-gpg-sign -p HEAD -m ${message} ${tree.hash}`);
  const ref = commit ? await keepRef(work, `parked-${step.id}`, commit) : undefined;
  // A file that the step has untracked is about to be overwritten by HEAD's.
  if (ref) copyPaths(await onDisk(root, "D", "HEAD", ref), root, shelfOf(work, ref));
  await update(work, () => {
    step.parked = ref;
    if (step.blocked) step.blocked.left = true;
  });
  if (!ref) return;

  await git(root)`restore --source=HEAD --staged --worktree ${except([ledger.planDoc, LEDGER])}`;
  await followSubmodules(root);
  if (tree.changed.some((path) => path.endsWith(".gitignore"))) await leaveIgnored(root, ref, tree.changed);
  const exposed = await gitList(root)`ls-files -z --others --exclude-standard`;
  await move(
    exposed.filter((path) => !isOurs(path) && path !== ledger.planDoc),
    root,
    shelfOf(work, ref),
  );
  const shelf = existsSync(shelfOf(work, ref)) ? `, and the files that it ignores in ${shelfOf(work, ref)}` : "";
  say(`Parked step ${step.id}'s edits (${plural(tree.changed.length, "file")}) under ${ref}${shelf}.`);
}

/** A step that drops a rule from `.gitignore` exposes files such as `.env`, which the other steps still need. */
async function leaveIgnored(root: string, ref: string, changed: string[]): Promise<void> {
  const { stdout: input } = await tryGit(root, { input: changed.join("\0") })`check-ignore -z --stdin`;
  if (input) await restorePaths(root, ref, input.split("\0").filter(Boolean), "--worktree");
}

/** Where the branch has changed the same lines since, the files get conflict markers, and the ref is kept. */
export async function unpark(work: OpenPlan, step: Step): Promise<void> {
  const { id, parked } = step;
  if (!parked) return;
  const { root } = work;
  const shelf = shelfOf(work, parked);
  const shelved = existsSync(shelf) ? await filesIn(shelf) : [];
  const { hash } = await stage(work);
  const taken = shelved.filter((path) => existsSync(join(root, path)));
  keepOverwritten(work, [...(await onDisk(root, "A", hash || "HEAD", parked)), ...taken]);

  const picked = await tryGit(root)`cherry-pick --no-commit ${parked}`;
  const conflicts = await unmergedPaths(root);
  if (!picked.ok && conflicts.length === 0) throw gitFailure(picked);
  await followSubmodules(root);
  await move(shelved, shelf, root);
  await update(work, () => delete step.parked);
  rmSync(shelf, { recursive: true, force: true });
  if (picked.ok) await git(root)`update-ref -d ${parked}`;
  say(
    `Brought back step ${id}'s parked edits${picked.ok ? "" : `, with conflicts to resolve in ${listed(conflicts)}`}.`,
  );
}

async function filesIn(cwd: string): Promise<string[]> {
  const { glob } = await import("zx");
  const entries = await glob("**", {
    cwd,
    dot: true,
    onlyFiles: false,
    markDirectories: true,
    followSymbolicLinks: false,
  });
  return entries.filter((path) => !path.endsWith("/"));
}

async function move(paths: string[], from: string, to: string): Promise<void> {
  if (paths.length === 0) return;
  const { fs } = await import("zx");
  for (const path of paths) await fs.move(join(from, path), join(to, path), { overwrite: true });
}
