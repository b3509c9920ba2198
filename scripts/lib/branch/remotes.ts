// Where a pull request comes from and where it goes. In a fork those are two remotes.
import type { OpenPlan } from "../ledger/store.ts";
import { tryGit } from "../system/git.ts";
import { branchOf } from "../system/head.ts";
import { configValue, hasRemote } from "../worktree/base_branch.ts";

export async function pushRemoteOf(work: OpenPlan): Promise<string> {
  const ofBranch = await configValue(work.root, `branch.${branchOf(work)}.pushRemote`);
  return ofBranch ?? (await configValue(work.root, "remote.pushDefault")) ?? "origin";
}

/** The remote in whose repository `gh` opens a pull request: that of `gh repo set-default`, then upstream, then origin. */
export async function targetRemoteOf({ root }: OpenPlan): Promise<string> {
  const { stdout } = await tryGit(root)`config --name-only --get-regexp ${String.raw`^remote\..*\.gh-resolved$`}`;
  const chosen = /^remote\.(.*)\.gh-resolved$/m.exec(stdout)?.[1];
  return chosen ?? ((await hasRemote(root, "upstream")) ? "upstream" : "origin");
}

/** The branch as the target repository knows it: `owner:branch` where it lives in a fork. */
export async function headNameOf(work: OpenPlan, branch: string): Promise<string> {
  const { root } = work;
  const pushRemote = await pushRemoteOf(work);
  const owner = (await ownerOf(root, pushRemote, "--push")) ?? (await ownerOf(root, pushRemote));
  const targetOwner = await ownerOf(root, await targetRemoteOf(work));
  return owner && targetOwner && owner.toLowerCase() !== targetOwner.toLowerCase() ? `${owner}:${branch}` : branch;
}

async function ownerOf(root: string, remote: string, ...flags: string[]): Promise<string | undefined> {
  return ownerIn((await tryGit(root)`remote get-url ${flags} -- ${remote}`).stdout.trim());
}

/** The account in `https://host/owner/name` or `git@host:owner/name`. A path on this machine has none. */
export function ownerIn(url: string): string | undefined {
  const path = /^(?:(?!file:)[\w+]+:\/\/[^/]+\/|[^/:]+:(?!\/\/)\/?)(.+)$/.exec(url)?.[1];
  return path?.split("/").filter(Boolean).at(-2);
}
