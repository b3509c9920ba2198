// A worktree has only what is committed. This names what stays in the main checkout, above all what the plan cites.
import { existsSync, lstatSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { holdsOurs } from "../ledger/rules/own_files.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { planText } from "../plan/plan_file.ts";
import { PROJECT_SETTINGS } from "../plan/rules/settings_files.ts";
import { citedPaths } from "../plan/rules/step.ts";
import type { Checkout } from "../system/checkout.cjs";
import { say } from "../system/cli.ts";
import { ignoredAmong, tryGit } from "../system/git.ts";
import { listed } from "../system/rules/text.ts";
import { copyPaths } from "../worktree/ignored.ts";

const DOCUMENT = /\.(?:md|mdx|markdown|rst|adoc)$/i;

export async function accountForLeftBehind(work: OpenPlan, from: Checkout, planFile: string): Promise<void> {
  if (work.root === from.root) return;
  const draft = relative(from.root, resolve(planFile));
  const lacking = citedButLacking(work, from, draft);
  const ignored = await ignoredAmong(work.root, lacking);

  // A copy that git ignores can enter no commit. Other ignored files may be secrets, and the plan only mentions them.
  const copied = ignored.filter((path) => DOCUMENT.test(path));
  copyPaths(copied, from.root, work.root);
  if (copied.length > 0) say(`Copied into the worktree, since the plan cites them: ${listed(copied)}`);

  const isBuildFolder = (path: string): boolean => ignored.includes(path) && path.endsWith("/");
  const missing = lacking.filter((path) => !copied.includes(path) && !isBuildFolder(path));
  if (missing.length > 0) {
    const remedy = `Read them in ${from.root}, or commit them and run \`dev-loop sync\`. For ignored files, use .worktreeinclude.`;
    say(`Warning: the plan cites files that the worktree lacks: ${listed(missing.toSorted(), 20)}. ${remedy}`);
  }

  const uncommitted = (await uncommittedIn(from.root)).filter((path) => path !== draft && !missing.includes(path));
  if (uncommitted.includes(PROJECT_SETTINGS)) {
    say(`This plan has its settings from ${PROJECT_SETTINGS}. Commit that file, so that everyone's plans do.`);
  }
  const others = uncommitted.filter((path) => path !== PROJECT_SETTINGS);
  if (others.length > 0) say(`Warning: uncommitted changes stay behind in ${from.root}: ${listed(others, 5)}`);
}

/** A path may be meant from the top of the repository, or, as in a link, from the plan's own folder. Folders end in `/`. */
function citedButLacking(work: OpenPlan, from: Checkout, draft: string): string[] {
  const cited = citedPaths(planText(work) ?? "").flatMap((path) => [path, join(draft, "..", path)]);
  const paths = new Set(cited.map((path) => relative(from.root, resolve(from.root, path))));
  return [...paths]
    .filter((path) => path !== draft && !/^\.\.(?:\/|$)/.test(path) && !holdsOurs(`${path}/`))
    .filter((path) => existsSync(join(from.root, path)) && !existsSync(join(work.root, path)))
    .filter((path) => !path.startsWith(".git/"))
    .map((path) => (lstatSync(join(from.root, path)).isDirectory() ? `${path}/` : path));
}

/** `claude_settings.ts` sees to what is under `.claude/`. */
async function uncommittedIn(root: string): Promise<string[]> {
  const { stdout } = await tryGit(root)`status --porcelain -z --no-renames --untracked-files=normal`;
  const paths = stdout.split("\0").map((entry) => entry.slice(3));
  return paths.filter((path) => path !== "" && !holdsOurs(path) && !path.startsWith(".claude/"));
}
