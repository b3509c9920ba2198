// Finds each perspective's checklist: ours in the plugin, and the project's own.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { mainRoot } from "../ledger/paths.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { readIfExists } from "../system/files.ts";
import { PLUGIN_ROOT } from "../system/plugin_root.cjs";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { listed } from "../system/rules/text.ts";

const CATALOG = join(PLUGIN_ROOT, "skills", "step", "perspectives");
const OWN_CATALOG = ".claude/dev-perspectives";

/** Each name with its file. */
function checklistsIn(folder: string): [string, string][] {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => /^[\w-]+\.md$/.test(name)) : [];
  return names.map((name) => [name.slice(0, -".md".length), join(folder, name)]);
}

/** The main checkout's come last and win, since a repository that ignores `.claude/` has them nowhere else. */
export function ownChecklists(work: OpenPlan): Map<string, string> {
  return new Map([work.root, mainRoot(work) ?? work.root].flatMap((root) => checklistsIn(join(root, OWN_CATALOG))));
}

export function allChecklists(work: OpenPlan): Map<string, string> {
  return new Map([...checklistsIn(CATALOG), ...ownChecklists(work)]);
}

export function checklistText(work: OpenPlan, perspective: string): string {
  const checklists = allChecklists(work);
  const path = checklists.get(perspective);
  if (path) return (readIfExists(path) ?? "").trim();
  const why = `review.perspectives names "${perspective}", but there is no ${OWN_CATALOG}/${perspective}.md`;
  throw new CliError(EXIT.usage, `Cannot review: ${why}. Known: ${listed([...checklists.keys()], 30)}`);
}
