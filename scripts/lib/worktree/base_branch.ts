// The base branch: which one it is, and how far it has moved. Only `fetchBase` uses the network.
import type { Step } from "../../../schema/ledger.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { say } from "../system/cli.ts";
import { tryGit } from "../system/git.ts";
import { commitOf } from "../system/git_queries.ts";
import { branchOf } from "../system/head.ts";
import { listed, oneLine } from "../system/rules/text.ts";

export async function guessBase(root: string): Promise<string | undefined> {
  const { ok, stdout } = await tryGit(root)`symbolic-ref -q refs/remotes/origin/HEAD`;
  if (ok) return stdout.trim().replace("refs/remotes/origin/", "");
  for (const name of ["main", "master", "trunk"]) if (await commitOf(root, `refs/heads/${name}`)) return name;
  return undefined;
}

export function isOnBase(work: OpenPlan): boolean {
  return branchOf(work) === work.ledger.baseBranch;
}

export interface BaseTip {
  name: string;
  commit: string;
}

/** The base's tips that exist, the remote's first. A plan that runs on the base itself has only the remote's. */
export async function baseTips(work: OpenPlan): Promise<BaseTip[]> {
  const base = work.ledger.baseBranch;
  const refs = [
    [`origin/${base}`, `refs/remotes/origin/${base}`],
    ...(isOnBase(work) ? [] : [[base, `refs/heads/${base}`]]),
  ];
  const tips = await Promise.all(
    refs.map(async ([name = "", ref = ""]) => ({ name, commit: await commitOf(work.root, ref) })),
  );
  return tips.filter((tip): tip is BaseTip => tip.commit !== undefined);
}

export async function hasOrigin(root: string): Promise<boolean> {
  return (await tryGit(root)`remote get-url origin`).ok;
}

export async function fetchBase({ root, ledger: { baseBranch } }: OpenPlan): Promise<void> {
  if (!(await hasOrigin(root))) return;
  const { ok, stderr } = await tryGit(
    root,
  )`fetch -q origin +refs/heads/${baseBranch}:refs/remotes/origin/${baseBranch}`;
  if (!ok) say(`Warning: could not fetch origin/${baseBranch}, so going by what is known here: ${oneLine(stderr)}`);
}

/** Warns when the base has changed files that the plan's open steps name, or that its commits have touched. */
export async function warnOfMovedBase(work: OpenPlan, open: Step[]): Promise<void> {
  const changedIn = async (range: string): Promise<string[]> => {
    const { stdout } = await tryGit(work.root)`diff --name-only --no-renames --no-ext-diff -z ${range} --`;
    return stdout.split("\0").filter(Boolean);
  };
  const [tip] = await baseTips(work);
  const theirs = tip ? await changedIn(`HEAD...${tip.commit}`) : [];
  if (!tip || theirs.length === 0) return;
  const ours = new Set(await changedIn(`${tip.commit}...HEAD`));
  const folders = open.flatMap(({ files }) => files.map((name) => name.replace(/\*.*|\/$/, "")));
  const text = open.map((step) => step.text).join("\n");
  const both = theirs.filter(
    (path) =>
      ours.has(path) ||
      text.includes(`\`${path}\``) ||
      folders.some((name) => `${path}/`.startsWith(name.replace(/\/?$/, "/"))),
  );
  if (both.length > 0) {
    say(`Warning: ${tip.name} has moved in files that the plan touches: ${listed(both)}. \`dev-loop sync\` merges it.`);
  }
}
