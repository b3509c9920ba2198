// The plan that a commit's trailers name, as that commit holds it.
import type { Plan } from "../../../schema/plan.ts";
import { parsePlan } from "../plan/rules/parse.ts";
import { readCommits } from "../step/history.ts";
import type { PastCommit } from "../step/rules/past_commit.ts";
import { trailersIn } from "../step/rules/trailers.ts";
import { git, tryGit } from "../system/git.ts";
import { CliError } from "../system/rules/cli_error.ts";

/** By blob, since a plan's file seldom changes from one commit to the next. */
const parsed = new Map<string, Plan | undefined>();

/** Undefined where the commit names no plan, or holds none that can be read. */
export async function planOfCommit(root: string, { hash, message }: PastCommit): Promise<Plan | undefined> {
  const path = trailersIn(message, "Plan").at(-1);
  if (path === undefined) return undefined;
  const { ok, stdout } = await tryGit(root)`rev-parse -q --verify ${hash}:${path}`;
  if (!ok) return undefined;
  const blob = stdout.trim();
  if (!parsed.has(blob)) parsed.set(blob, await planInBlob(root, blob));
  return parsed.get(blob);
}

/** The plan of the newest commit, from `tip` back, that names one. */
export async function newestPlan(root: string, tip: string): Promise<Plan | undefined> {
  const [newest] = await readCommits(root, "-1", "--fixed-strings", "--grep=Dev-Loop-Plan: ", tip);
  return newest && planOfCommit(root, newest);
}

async function planInBlob(root: string, blob: string): Promise<Plan | undefined> {
  try {
    return parsePlan(await git(root)`cat-file blob ${blob}`);
  } catch (error) {
    if (error instanceof CliError) return undefined;
    throw error;
  }
}
