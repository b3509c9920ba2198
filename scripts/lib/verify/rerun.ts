// Runs the gates again on each commit, in a clean checkout of its own. Unlike the trailers, this cannot be forged.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import type { Plan } from "../../../schema/plan.ts";
import { removeCleanCheckout } from "../gates/clean_checkout.ts";
import { gatesOf, settingsFrom } from "../ledger/rules/settings.ts";
import { committedProjectSettings } from "../plan/project_settings.ts";
import { PROJECT_SETTINGS } from "../plan/rules/project_settings.ts";
import type { Checkout } from "../system/checkout.cjs";
import { tryGit } from "../system/git.ts";
import { commitOf } from "../system/git_queries.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { newestPlan } from "./plan_of_commit.ts";
import type { CommitRange } from "./range.ts";
import { rerunCommit } from "./rerun_commit.ts";
import type { CommitVerdict } from "./rules/commit_verdict.ts";

/** Adds the results to `verdicts`, and returns where the gates came from. */
export async function rerunGates(checkout: Checkout, range: CommitRange, verdicts: CommitVerdict[]): Promise<string> {
  const { root } = checkout;
  const { base } = range;
  const project = base && (await committedProjectSettings(root, base.commit));
  const projectRules = Object.keys(project?.gates ?? {}).length > 0;
  const logFolder = mkdtempSync(join(tmpdir(), "dev-loop-verify-"));
  const location = { ...checkout, slug: basename(logFolder), logFolder };
  try {
    for (const verdict of verdicts) {
      const written = projectRules ? project : (await planFor(root, range, verdict.commit))?.frontMatter;
      const owner = { ...location, ledger: settingsFrom(written ?? {}) };
      if (gatesOf(owner.ledger).length === 0) throw noGatesError(verdict.commit);
      const before = await commitBefore(root, verdict.commit, base?.commit);
      verdict.gates = await rerunCommit(owner, verdict, before);
    }
  } finally {
    await removeCleanCheckout(location);
    rmSync(logFolder, { recursive: true, force: true });
  }
  return projectRules
    ? `${PROJECT_SETTINGS} on ${base?.name}`
    : "the plan, since the base has no .dev-loop.yml with gates";
}

/** The commit's own plan or, for one that holds none, the nearest. */
async function planFor(root: string, { commits }: CommitRange, commit: string): Promise<Plan | undefined> {
  return (await newestPlan(root, commit)) ?? newestPlan(root, commits.at(-1)?.hash ?? commit);
}

function noGatesError(commit: string): CliError {
  const why = `Cannot run the gates on ${commit.slice(0, 7)}: neither its plan nor the base's ${PROJECT_SETTINGS} names any`;
  return new CliError(EXIT.refused, why, "dev-loop detect");
}

/** Where the commit's branch left the base, so that one commit's regression is no old failure for the next. */
async function commitBefore(root: string, commit: string, base: string | undefined): Promise<string | undefined> {
  const fork = base && (await tryGit(root)`merge-base ${commit} ${base}`).stdout.trim();
  return fork && fork !== commit ? fork : commitOf(root, `${commit}^`);
}
