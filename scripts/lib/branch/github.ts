// The calls of `gh` that a pull request needs.
import * as z from "zod/mini";
import { run } from "../system/git.ts";
import { isOnPath, waitForRemote } from "../system/process.ts";
import { oneLine } from "../system/rules/text.ts";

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
