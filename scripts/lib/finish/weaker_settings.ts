// Where the plan asks less than the project's settings do, for the pull request's body.
import type { WrittenSettings } from "../../../schema/settings.ts";
import { mainRoot } from "../ledger/paths.ts";
import { weakerThanProject } from "../ledger/rules/settings_weaker.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { committedProjectSettings, readProjectSettings } from "../plan/project_settings.ts";
import { CliError } from "../system/rules/cli_error.ts";
import type { BaseTip } from "../worktree/base_branch.ts";

export async function weakerSettings(work: OpenPlan, base: BaseTip | undefined): Promise<string[]> {
  try {
    const versions = await projectSettingsOf(work, base);
    return [...new Set(versions.flatMap((settings) => weakerThanProject(work.ledger, settings)))];
  } catch (error) {
    if (!(error instanceof CliError)) throw error;
    return ["the project's settings could not be read, so nothing was compared with them"];
  }
}

/** The base's count since the branch may have loosened its own, and the branch's since they may not be pushed yet. */
async function projectSettingsOf(work: OpenPlan, base: BaseTip | undefined): Promise<(WrittenSettings | undefined)[]> {
  const { root } = work;
  const committed = [
    base && (await committedProjectSettings(root, base.commit)),
    await committedProjectSettings(root, "HEAD"),
  ];
  if (committed.some(Boolean)) return committed;
  // A project's first plan starts from a file that `detect --save` has only just written.
  return [await readProjectSettings(mainRoot(work) ?? root)];
}
