// Runs the gates again on each commit, in a clean checkout of its own. Unlike the trailers, this cannot be forged.
import { basename } from "node:path";
import type { GateBaseline } from "../../../schema/gates.ts";
import type { Settings } from "../../../schema/settings.ts";
import { measureAt } from "../gates/baseline.ts";
import { type CheckoutOwner, inCleanCheckout, removeCleanCheckout } from "../gates/clean/checkout.ts";
import { removesTests } from "../gates/find_weakenings.ts";
import { type Baseline, judge, type RunGates } from "../gates/judge.ts";
import { SETUP } from "../gates/setup.ts";
import { runInOrder, withEarlierGates } from "../gates/site.ts";
import { type Gate, gatesOf } from "../ledger/rules/settings.ts";
import type { Checkout } from "../system/checkout.cjs";
import { withTemporaryFolder } from "../system/files.ts";
import { commitOf, tryGit } from "../system/git.ts";
import { hash } from "../system/rules/hash.ts";
import type { CommitRange } from "./range.ts";
import { checksToRerun, settingsToRerun } from "./rerun_settings.ts";
import { type CommitVerdict, goesByTip, type RerunResult } from "./rules/commit_verdict.ts";

/** Adds the results to `verdicts`, and returns where the gates came from. */
export async function rerunGates(checkout: Checkout, range: CommitRange, verdicts: CommitVerdict[]): Promise<string> {
  const { root } = checkout;
  const { source, byCommit } = await settingsToRerun(root, range);
  const tip = verdicts.at(-1);
  await withTemporaryFolder(async (logFolder) => {
    let owner: CheckoutOwner | undefined;
    try {
      for (const verdict of verdicts.filter((each) => each === tip || !goesByTip(each))) {
        owner = { ...checkout, slug: basename(logFolder), logFolder, ledger: byCommit.get(verdict.commit) as Settings };
        const before = await commitBefore(root, verdict.commit, range.base?.commit);
        const checks = verdict === tip ? await checksToRerun(root, range, owner.ledger) : [];
        verdict.gates = await rerunCommit(owner, verdict, before, checks);
      }
    } finally {
      if (owner) await removeCleanCheckout(owner);
    }
  });
  return source;
}

/** Where the commit's branch left the base, so that one commit's regression is no old failure for the next. */
async function commitBefore(root: string, commit: string, base: string | undefined): Promise<string | undefined> {
  const fork = base && (await tryGit(root)`merge-base ${commit} ${base}`).stdout.trim();
  return fork && fork !== commit ? fork : commitOf(root, `${commit}^`);
}

/** By commit and settings, since most commits of a range share one base. */
const measuredBases = new Map<string, Record<string, GateBaseline | undefined>>();

/** A red gate is compared with `base`, failure by failure. `checks` are those of done steps, and run after the gates. */
async function rerunCommit(
  owner: CheckoutOwner,
  { commit, waivedGates, passedGates }: CommitVerdict,
  base: string | undefined,
  checks: Gate[],
): Promise<RerunResult[]> {
  const gates = [...gatesOf(owner.ledger), ...checks];
  const inForce = gates.filter(({ name }) => !waivedGates.includes(name));
  const run: RunGates = (due) =>
    inCleanCheckout(owner, commit, { exact: true }, (site) =>
      runInOrder(site, withEarlierGates(inForce, due), { hideFrom: [] }),
    );

  const key = hash([base, owner.ledger]);
  const measured = measuredBases.get(key) ?? {};
  measuredBases.set(key, measured);
  // A gate that is said to have passed on these very files has no excuse.
  const mayBeExcused = (name: string): boolean => name in owner.ledger.gateCommands && !passedGates.includes(name);
  const baseline: Baseline = {
    allowed: (name) => (mayBeExcused(name) ? measured[name]?.known : undefined),
    async measureFor(red) {
      const due = [...red].filter(([{ name }]) => mayBeExcused(name) && !(name in measured));
      const found = base && due.length > 0 ? await measureAt(owner, base, new Map(due)) : {};
      for (const [{ name }] of due) measured[name] = found[name];
    },
    losesTests: () => removesTests(owner.root, base ?? commit, commit),
  };

  const { results, excerpts } = await judge(run, gates, baseline, { waived: waivedGates, keepGoing: true });
  const reached = results[0]?.name === SETUP && results[0].outcome === "failed" ? results.slice(0, 1) : results;
  return reached.map(({ name, outcome, why }) => ({
    name,
    outcome,
    why,
    excerpt: excerpts.get(name)?.slice(0, 10) ?? [],
  }));
}
