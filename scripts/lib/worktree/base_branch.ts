// The base branch: which one it is, and how far it has moved. Only the fetches use the network.
import type { Step } from "../../../schema/ledger.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { say } from "../system/cli.ts";
import { type CommandResult, commitOf, tryGit } from "../system/git.ts";
import { branchOf } from "../system/head.ts";
import { waitForRemote } from "../system/process.ts";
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
  /** Absent for the local branch. */
  remote?: string;
}

/** The remote whose base counts: the one that the pull request went to, or else the one that the local base follows. */
export async function baseRemoteOf({ root, ledger }: OpenPlan): Promise<string> {
  if (ledger.pushed) return ledger.pushed.baseRemote;
  const followed = await configValue(root, `branch.${ledger.baseBranch}.remote`);
  return followed && /^\w[\w.-]*$/.test(followed) ? followed : "origin";
}

export async function configValue(root: string, key: string): Promise<string | undefined> {
  return (await tryGit(root)`config --get ${key}`).stdout.trim() || undefined;
}

/** The base's tips that exist, the remote's first. A plan that runs on the base itself has only the remote's. */
export async function baseTips(work: OpenPlan, remote?: string): Promise<BaseTip[]> {
  const { root } = work;
  const base = work.ledger.baseBranch;
  const onRemote =
    (await tipOn(root, remote ?? (await baseRemoteOf(work)), base)) ?? (await tipOn(root, "origin", base));
  const local = isOnBase(work) ? undefined : await commitOf(root, `refs/heads/${base}`);
  return [...(onRemote ? [onRemote] : []), ...(local ? [{ name: base, commit: local }] : [])];
}

/** A remote's branch, as last fetched. */
export async function tipOn(root: string, remote: string, branch: string): Promise<BaseTip | undefined> {
  const commit = await commitOf(root, `refs/remotes/${remote}/${branch}`);
  return commit ? { name: `${remote}/${branch}`, commit, remote } : undefined;
}

export async function hasRemote(root: string, remote: string): Promise<boolean> {
  return (await tryGit(root)`remote get-url -- ${remote}`).ok;
}

export function fetchBranch(root: string, remote: string, branch: string): Promise<CommandResult> {
  const limit = waitForRemote(`${remote} to send ${branch}`);
  return tryGit(root, { limit })`fetch -q -- ${remote} +refs/heads/${branch}:refs/remotes/${remote}/${branch}`;
}

/** Fetches the base where there is a remote, and returns its tips. Without a network, what is known here will do. */
export async function fetchBase(work: OpenPlan, remote?: string): Promise<BaseTip[]> {
  const { root, ledger } = work;
  const source = remote ?? (await baseRemoteOf(work));
  const fetched = (await hasRemote(root, source)) ? await fetchBranch(root, source, ledger.baseBranch) : undefined;
  if (fetched?.ok === false) {
    const name = `${source}/${ledger.baseBranch}`;
    say(`Warning: could not fetch ${name}, so going by what is known here: ${oneLine(fetched.stderr)}`);
  }
  return baseTips(work, source);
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
  const named = open.flatMap(({ files }) => files.map((name) => name.replace(/\*.*/, ""))).filter(Boolean);
  const isNamed = (path: string): boolean =>
    named.some((name) => path.startsWith(name)) || open.some(({ text }) => text.includes(`\`${path}\``));
  const both = theirs.filter((path) => ours.has(path) || isNamed(path));
  if (both.length > 0) {
    say(`Warning: ${tip.name} has moved in files that the plan touches: ${listed(both)}. \`dev-loop sync\` merges it.`);
  }
}
