// What the commits say about a plan's progress.
import type { Ledger } from "../../../schema/ledger.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { say } from "../system/cli.ts";
import { gitList } from "../system/git.ts";
import { commitOf } from "../system/git_queries.ts";
import { listed } from "../system/rules/text.ts";
import { type PastCommit, relink } from "./rules/rebuild.ts";

/** Oldest first. */
export async function readCommits(root: string, ...selection: string[]): Promise<PastCommit[]> {
  const entries = await gitList(
    root,
  )`log -z --reverse --topo-order --no-show-signature '--format=%H %cI%n%B' ${selection} --`;
  return entries.map((entry) => {
    const [hash = "", date = ""] = entry.slice(0, entry.indexOf("\n")).split(" ");
    return { hash, date, message: entry.slice(entry.indexOf("\n") + 1) };
  });
}

/** Applies `accept`, and points each done step at its commit in HEAD's history. One that is not there is open again. */
export async function followHistory(work: OpenPlan, accept: (ledger: Ledger) => void): Promise<void> {
  const start = await commitOf(work.root, work.ledger.baseline.commit);
  const history = await readCommits(work.root, "HEAD", start ? `^${start}` : "-5000");
  const lost = await update(work, (ledger) => {
    accept(ledger);
    return relink(ledger, history);
  });
  if (lost.length > 0) say(`No longer on this branch, so pending again: step ${listed(lost)}.`);
}
