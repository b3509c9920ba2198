// Has one commit's gates judged in the clean checkout. A red one is compared with the base, failure by failure.
import type { GateBaseline } from "../../../schema/gates.ts";
import { measureAt } from "../gates/baseline.ts";
import { type CheckoutOwner, inCleanCheckout } from "../gates/clean/checkout.ts";
import { removesTests } from "../gates/find_weakenings.ts";
import { type Baseline, judge, type RunGates } from "../gates/judge.ts";
import { SETUP } from "../gates/setup.ts";
import { runInOrder, withEarlierGates } from "../gates/site.ts";
import { type Gate, gatesOf } from "../ledger/rules/settings.ts";
import { hash } from "../system/rules/hash.ts";
import type { CommitVerdict, RerunResult } from "./rules/commit_verdict.ts";

/** By commit and settings, since most commits of a range share one base. */
const measuredBases = new Map<string, Record<string, GateBaseline | undefined>>();

/** `checks` are the Checks of done steps, which run after the gates. */
export async function rerunCommit(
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
