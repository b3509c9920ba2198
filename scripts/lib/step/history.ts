// What the commits say about a plan's progress.
import { Ledger } from "../../../schema/ledger.ts";
import { openObjections } from "../ledger/rules/evidence.ts";
import { confirmRebasedSteps } from "../ledger/rules/transitions.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { say } from "../system/cli.ts";
import { commitOf, gitList } from "../system/git.ts";
import { listed } from "../system/rules/text.ts";
import { patchIdOf } from "./patch_id.ts";
import type { Binding, PastCommit } from "./rules/past_commit.ts";
import { relink } from "./rules/relink.ts";
import { trailersIn } from "./rules/trailers.ts";

/** `selection` is as for `git log`. Oldest first. */
export async function readCommits(root: string, ...selection: string[]): Promise<PastCommit[]> {
  const entries = await gitList(root)`
    log -z --reverse --topo-order --no-show-signature --encoding=UTF-8 '--format=%H %T %cI %P%n%B' ${selection} --`;
  const commits: PastCommit[] = [];
  for (const entry of entries) {
    const endOfHeader = entry.indexOf("\n");
    const [hash = "", tree = "", date = "", ...parents] = entry.slice(0, endOfHeader).trim().split(" ");
    const commit = { hash, tree, date, parents, message: entry.slice(endOfHeader + 1) };
    commits.push({ ...commit, binding: await bindingOf(root, commit) });
  }
  return commits;
}

async function bindingOf(root: string, { tree, parents, message }: Omit<PastCommit, "binding">): Promise<Binding> {
  const sealedTree = trailersIn(message, "Tree").at(-1);
  if (sealedTree === undefined) return "unbound";
  if (sealedTree === tree) return "bound";
  const [parent] = parents;
  const sealedPatch = trailersIn(message, "Patch").at(-1);
  return parent && sealedPatch && sealedPatch === (await patchIdOf(root, parent, tree)) ? "rebased" : "amended";
}

/** Points each done step at its commit in HEAD's history, and applies `accept`. A step that is not there is open again. */
export async function followHistory(work: OpenPlan, accept: (ledger: Ledger) => void): Promise<void> {
  const start = await commitOf(work.root, work.ledger.baseline.commit);
  const history = await readCommits(work.root, "HEAD", start ? `^${start}` : "-5000");
  const lost = await update(work, (ledger) => {
    accept(ledger);
    const steps = relink(ledger, history);
    const { checked } = ledger;
    const tipPassed =
      checked && checked.tree === history.at(-1)?.tree && openObjections(ledger, undefined, checked).length === 0;
    if (tipPassed) confirmRebasedSteps(ledger);
    return steps.map(({ id }) => id);
  });
  if (lost.length > 0) say(`No longer on this branch, so pending again: step ${listed(lost)}.`);
}
