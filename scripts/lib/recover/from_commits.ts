// Finds plans in the commits alone, and rebuilds their ledgers: in a fresh clone, or after the backup is lost.
import { basename, join, normalize } from "node:path";
import type { Ledger } from "../../../schema/ledger.ts";
import { roleOf } from "../ledger/rules/own_files.ts";
import { settingsFrom } from "../ledger/rules/settings.ts";
import { parsePlan } from "../plan/rules/parse.ts";
import { readCommits } from "../step/history.ts";
import { newLedger, replay } from "../step/rules/progress.ts";
import { trailersIn } from "../step/rules/trailers.ts";
import type { Checkout } from "../system/checkout.cjs";
import { commitOf, gitLine, tryGit } from "../system/git.ts";
import { branchOf } from "../system/head.ts";
import { hash } from "../system/rules/hash.ts";
import { worktreesFolder } from "../worktree/worktree.ts";

export interface CommittedPlan {
  ledger: Ledger;
  plan: string;
  /** Where the branch exists only on the remote. */
  remote?: string;
}

/** The newest plan on the current branch and on each `dev-loop` branch. A plan counts once, on its own branch if it has one. */
export async function committedPlans(checkout: Checkout): Promise<CommittedPlan[]> {
  const places = ["refs/heads", "refs/remotes/origin"];
  const patterns = places.flatMap((place) => [`${place}/dev-loop/`, `${place}/dev-loop-*`]);
  const listing = await gitLine(checkout.root)`for-each-ref '--format=%(refname)' ${patterns}`;
  const refs = listing.split("\n").filter(Boolean);
  const current = branchOf(checkout);
  if (current) refs.unshift(`refs/heads/${current}`);
  const found = new Map<string, CommittedPlan>();
  for (const ref of new Set(refs)) {
    const committed = await committedPlanAt(checkout, ref);
    if (committed && !found.has(committed.ledger.slug)) found.set(committed.ledger.slug, committed);
  }
  return [...found.values()];
}

export async function committedPlanAt(checkout: Checkout, ref: string): Promise<CommittedPlan | undefined> {
  const { root } = checkout;
  if (!(await commitOf(root, ref))) return undefined;
  const [newest] = await readCommits(root, "-1", "--grep=^Dev-Loop-Plan: ", ref);
  const planDoc = newest && trailersIn(newest.message, "Plan").at(-1);
  // The path comes from someone else's commit, and we will write to it.
  if (!planDoc?.endsWith(".md") || roleOf(planDoc) !== "plan" || planDoc !== normalize(planDoc)) return undefined;
  const { ok, stdout: text } = await tryGit(root)`cat-file blob ${ref}:${planDoc}`;
  const plan = ok ? parsePlan(text) : undefined;
  if (!plan?.frontMatter.progress) return undefined;

  const { slug, base: baseBranch } = plan.frontMatter.progress;
  const branch = ref.replace(/^refs\/(?:heads|remotes\/origin)\//, "");
  const history = await readCommits(root, "--fixed-strings", `--grep=${basename(planDoc)}`, ref);
  const head = (await commitOf(root, `${history[0]?.hash ?? ref}^`)) ?? newest?.hash ?? "";
  const worktree = branch === branchOf(checkout) ? root : join(worktreesFolder(checkout), slug);
  const ledger = newLedger(plan, settingsFrom(plan.frontMatter), {
    project: basename(root),
    slug,
    planDoc,
    branch,
    baseBranch,
    worktree,
    head,
  });
  replay(ledger, plan, history);
  return {
    ledger: { ...ledger, planHash: hash(text) },
    plan: text,
    remote: ref.startsWith("refs/remotes/") ? ref : undefined,
  };
}
