// Tells the agent and the reviewers of new files that git ignores: the gates see them, but the commit will lack them.
import { listed } from "../../system/rules/text.ts";
import { isInstalled } from "../rules/ignored_kinds.ts";
import type { CheckInput, CheckOutput } from "./check.ts";

const MAX_REMARKS = 10;

export function ignoredFiles({ newIgnored }: CheckInput): CheckOutput {
  const paths = newIgnored.filter((path) => !isInstalled(path));
  if (paths.length === 0) return {};
  return {
    warnings: [`these are new, but git ignores them, so the commit will lack them: ${listed(paths, 5)}`],
    remarks: paths
      .slice(0, MAX_REMARKS)
      .map((path) => `${path} is new, but git ignores it, so it is not in the diff or the commit`),
  };
}
