// The calls of `gh` that a pull request needs, and the remotes that it comes from and goes to. In a fork those are two.
import * as z from "zod/mini";
import type { OpenPlan } from "../ledger/store.ts";
import { run, tryGit } from "../system/git.ts";
import { branchOf } from "../system/head.ts";
import { isOnPath, waitForRemote } from "../system/process.ts";
import { oneLine } from "../system/rules/text.ts";
import { configValue, hasRemote } from "../worktree/base_branch.ts";

interface GhFailure {
  /** Why it did not work, in gh's words. */
  failure: string;
}

const Viewed = z.object({ state: z.string(), body: z.string() });

interface NewPullRequest {
  base: string;
  head: string;
  title: string;
  body: string;
  draft: boolean;
}

export function hasGh(): boolean {
  return isOnPath("gh");
}

/** Where the branch has an open pull request already, that is the answer, and `isNew` is false. */
export async function createPullRequest(
  root: string,
  { base, head, title, body, draft }: NewPullRequest,
): Promise<{ url: string; isNew: boolean } | GhFailure> {
  const { ok, stdout, stderr } = await gh(root, body)`
    pr create --base=${base} --head=${head} --title=${title} --body-file=- ${draft ? ["--draft"] : []}`;
  const answer = ok ? stdout : (/already exists[^]*/.exec(stderr)?.[0] ?? "");
  const url = /https?:\/\/\S+/.exec(answer)?.[0];
  return url ? { url, isNew: ok } : { failure: oneLine(stderr) };
}

export async function viewPullRequest(root: string, url: string): Promise<z.infer<typeof Viewed> | GhFailure> {
  if (!hasGh()) return { failure: "gh is not installed" };
  const { ok, stdout, stderr } = await gh(root)`pr view ${url} --json=state,body`;
  if (!ok) return { failure: oneLine(stderr) };
  try {
    return Viewed.parse(JSON.parse(stdout));
  } catch {
    return { failure: `its answer is not the JSON that was asked for: ${oneLine(stdout).slice(0, 100)}` };
  }
}

/** Not by `gh pr edit`: GitHub refuses the query that an old gh, such as Debian's, makes for it. */
export async function editPullRequest(
  root: string,
  url: string,
  changes: { body: string; title?: string },
): Promise<GhFailure | undefined> {
  const { host, owner, name, number } = addressOf(url);
  const { ok, stderr } = await gh(root, JSON.stringify(changes))`
    api --hostname=${host} --method=PATCH repos/${owner}/${name}/pulls/${number} --input=-`;
  return ok ? undefined : { failure: oneLine(stderr) };
}

/** The parts are empty for anything but a pull request's URL. */
export function addressOf(url: string): Record<"host" | "owner" | "name" | "number", string> {
  const [, host = "", owner = "", name = "", number = ""] =
    /^https?:\/\/(.+?)\/(.+?)\/(.+?)\/pull\/(\d+)/.exec(url) ?? [];
  return { host, owner, name, number };
}

export function gh(root: string, input?: string): ReturnType<typeof run> {
  const env = { GH_PROMPT_DISABLED: "1", GH_FORCE_TTY: undefined, CLICOLOR_FORCE: undefined };
  return run(root, { input, env, limit: waitForRemote("GitHub") }, "gh");
}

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
