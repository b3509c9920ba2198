// Takes a step's edits out of the tree and brings them back. They wait under a ref: the stash is shared by all worktrees.
import type { Step } from "../../schema/ledger.ts";
import { stepById } from "../rules/steps.ts";
import { EXIT, Stop } from "../rules/stop.ts";
import { listed, plural } from "../rules/text.ts";
import { say } from "./cli.ts";
import { except, git, gitFailure, gitLine, gitList, tryGit } from "./git.ts";
import { update, type Work } from "./ledger.ts";
import { LEDGER } from "./places.ts";
import { stage } from "./tree.ts";

/** Keeps a commit alive under `refs/dev-loop/<slug>/`. */
export async function keepRef({ root, slug }: Work, name: string, commit: string): Promise<string> {
  const ref = `refs/dev-loop/${slug}/${name}-${commit.slice(0, 7)}`;
  await git(root, ["update-ref", ref, commit]);
  return ref;
}

export async function park(work: Work, step: Step): Promise<void> {
  const { root, ledger } = work;
  const tree = await stage(work, true);
  if (tree.trouble)
    throw new Stop(EXIT.refused, `Cannot park step ${step.id}: ${tree.trouble.why}`, tree.trouble.command);
  const commit = ["commit-tree", "--no-gpg-sign", "-p", "HEAD", "-m", `Parked edits of step ${step.id}`, tree.hash];
  const ref =
    tree.changed.length > 0 ? await keepRef(work, `parked-${step.id}`, await gitLine(root, commit)) : undefined;
  await update(work, (now) => {
    const parked = stepById(now, step.id);
    parked.parked ??= ref;
    if (parked.blocked) parked.blocked.left = true;
  });
  if (!ref) return;
  await git(root, ["restore", "--source=HEAD", "--staged", "--worktree", ...except([ledger.planDoc, LEDGER])]);
  say(`Parked step ${step.id}'s edits (${plural(tree.changed.length, "file")}) under ${ref}.`);
}

/** Where the branch has changed the same lines since, the files get conflict markers, and the ref is kept. */
export async function unpark(work: Work, { id, parked }: Step): Promise<void> {
  if (!parked) return;
  const { root } = work;
  await stage(work);
  const args = ["cherry-pick", "--no-commit", parked];
  const picked = await tryGit(root, args);
  const conflicts = await gitList(root, ["diff", "--name-only", "--diff-filter=U", "-z"]);
  if (!picked.ok && conflicts.length === 0) throw gitFailure(args, picked.stderr);
  await update(work, (ledger) => delete stepById(ledger, id).parked);
  if (picked.ok) await git(root, ["update-ref", "-d", parked]);
  say(
    `Brought back step ${id}'s parked edits${picked.ok ? "" : `, with conflicts to resolve in ${listed(conflicts)}`}.`,
  );
}
