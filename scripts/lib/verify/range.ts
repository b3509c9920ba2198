// Which commits `verify` looks at, and which base they are measured against.
import { newestPlan, readCommits } from "../step/history.ts";
import type { PastCommit } from "../step/rules/trailers.ts";
import type { Checkout } from "../system/checkout.cjs";
import { commitOf, gitLine } from "../system/git.ts";
import { branchOf } from "../system/head.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { guessBase } from "../worktree/base_branch.ts";

export interface CommitRange {
  name: string;
  /** Oldest first. */
  commits: PastCommit[];
  /** The base's tip, where one is known. */
  base?: Tip;
}

interface Tip {
  name: string;
  commit: string;
}

const MAX_COMMITS = 10_000;

export async function readRange(
  checkout: Checkout,
  named: string | undefined,
  baseFlag: string | undefined,
): Promise<CommitRange> {
  const { root } = checkout;
  if ((await gitLine(root)`rev-parse --is-shallow-repository`) === "true") {
    const why =
      "Cannot verify in a shallow clone: the commits' parents may be missing. In a workflow, set fetch-depth: 0";
    throw new CliError(EXIT.refused, why, "git fetch --unshallow");
  }
  const [, from, to] = /^(.*?)\.\.\.?(.*)$/.exec(named ?? "") ?? [];
  const end = await requireTip(root, (to ?? named) || "HEAD");
  const start = from === undefined ? undefined : await requireTip(root, from || "HEAD");
  const givenBase = baseFlag === undefined ? undefined : await requireTip(root, baseFlag);
  if (start) return { ...(await commitsAfter(root, [start], end)), base: givenBase ?? start };

  const bases = givenBase ? [givenBase] : await baseTipsFor(checkout, end.commit);
  const [base] = bases;
  if (named !== undefined) return { name: named, commits: await readCommits(root, "-1", end.commit), base };
  if (!base) {
    throw new CliError(
      EXIT.usage,
      "Cannot verify: there is no base branch to start from. Name a range, such as HEAD~3..HEAD",
    );
  }
  return { ...(await commitsAfter(root, bases, end)), base };
}

async function requireTip(root: string, name: string): Promise<Tip> {
  const commit = await commitOf(root, name);
  if (commit) return { name, commit };
  throw new CliError(EXIT.usage, `Cannot verify: "${name}" names no commit in this repository`, "git branch --all");
}

async function commitsAfter(root: string, starts: Tip[], end: Tip): Promise<Omit<CommitRange, "base">> {
  const name = `${starts[0]?.name}..${end.name}`;
  const selection = [end.commit, ...starts.map(({ commit }) => `^${commit}`)];
  const count = Number(await gitLine(root)`rev-list --count ${selection} --`);
  if (count > MAX_COMMITS) {
    throw new CliError(EXIT.usage, `Cannot verify ${name}: its ${count} commits are over the limit of ${MAX_COMMITS}`);
  }
  return { name, commits: await readCommits(root, ...selection) };
}

/** The remote's tip, then the local one, unless that is the branch being verified. */
async function baseTipsFor(checkout: Checkout, end: string): Promise<Tip[]> {
  const { root } = checkout;
  const planned = (await newestPlan(root, end))?.frontMatter.progress?.base;
  const branch = process.env.GITHUB_BASE_REF || planned || (await guessBase(root));
  if (!branch) return [];
  const candidates = { [`origin/${branch}`]: `refs/remotes/origin/${branch}` };
  if (branch !== branchOf(checkout)) candidates[branch] = `refs/heads/${branch}`;
  const tips: Tip[] = [];
  for (const [name, ref] of Object.entries(candidates)) {
    const commit = await commitOf(root, ref);
    if (commit) tips.push({ name, commit });
  }
  return tips;
}
