// What a user should hear once, when a plan starts.
import { existsSync, lstatSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import type { WrittenSettings } from "../../../schema/settings.ts";
import { holdsOurs } from "../ledger/rules/own_files.ts";
import { weakerThanProject } from "../ledger/rules/settings_weaker.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { planText } from "../plan/plan_file.ts";
import { PROJECT_SETTINGS } from "../plan/rules/settings_files.ts";
import { citedPaths } from "../plan/rules/step.ts";
import { subjectProblem } from "../step/message_hook.ts";
import { signingProblem } from "../step/signing.ts";
import { type Checkout, realPath } from "../system/checkout.cjs";
import { say } from "../system/cli.ts";
import { namesIn, readIfExists } from "../system/files.ts";
import { ignoredAmong, tryGit } from "../system/git.ts";
import { listed, plural } from "../system/rules/text.ts";
import { collectorWarnings } from "../toolchains/detect/collectors.ts";
import { propose } from "../toolchains/detect/propose.ts";
import { copyPaths } from "../worktree/ignored.ts";
import { projectAt } from "../worktree/project_files.ts";
import { pathInside } from "../worktree/worktree.ts";

export async function warnAbout(work: OpenPlan, from: Checkout, project: WrittenSettings | undefined): Promise<void> {
  const { root, ledger } = work;
  const weaker = weakerThanProject(ledger, project);
  const hasGates = Object.keys(ledger.gateCommands).length > 0;
  const warnings = [
    !hasGates &&
      "the plan has no gates, so a step without a Check needs a waiver. `dev-loop detect` proposes some; put them in the plan's front matter, and run amend.",
    weaker.length > 0 && `this plan is weaker than ${PROJECT_SETTINGS}: ${weaker.join("; ")}.`,
    await staleBaseWarning(work),
    await subjectProblem(work),
    await ignoredPlanWarning(work),
    await signingProblem(root, ledger.gateTimeout),
    ...nestingWarnings(root, from),
    nodeModulesWarning(root, from),
    virtualenvWarning(root, from),
  ];
  say(...warnings.filter(Boolean).map((warning) => `Warning: ${warning}`));
}

/** Goes by the last fetch, since `init` does not use the network. */
async function staleBaseWarning({ root, ledger: { baseBranch, head } }: OpenPlan): Promise<string | undefined> {
  const tracked = await tryGit(root)`rev-parse --symbolic-full-name --end-of-options ${baseBranch}@{upstream}`;
  const upstream = /^refs\/.*/m.exec(tracked.stdout)?.[0] ?? `refs/remotes/origin/${baseBranch}`;
  const lacking = await tryGit(root)`rev-list --count ${upstream} --not ${head} refs/heads/${baseBranch} --`;
  const count = Number(lacking.stdout);
  if (!(count > 0)) return undefined;
  const behind = `${baseBranch} is ${plural(count, "commit")} behind ${upstream.replace(/^refs\/\w+\//, "")}`;
  return `${behind}, and so is this plan. \`dev-loop sync\` catches up.`;
}

async function ignoredPlanWarning({ root, ledger }: OpenPlan): Promise<string | undefined> {
  if (!ledger.keepPlan || (await ignoredAmong(root, [ledger.planDoc])).length === 0) return undefined;
  const remedy = "To keep it out, set `keepPlan: false` in its front matter and run amend before the first commit.";
  return `git ignores ${ledger.planDoc}, but it will be committed, so that a colleague can resume the plan. ${remedy}`;
}

/** A worktree inside the main checkout is seen by that checkout's tools. */
function nestingWarnings(root: string, from: Checkout): string[] {
  const within = pathInside(from, root);
  if (!within) return [];
  const folder = dirname(within) === "." ? within : dirname(within);
  return collectorWarnings(projectAt(from.root), folder);
}

/** What `pip install -e` leaves in a virtualenv. Each holds the path of the source. */
const EDITABLE_INSTALL = /\.pth$|\.egg-link$|^__editable__.*\.py$/;

/** Node looks for packages in every folder above, so a worktree inside the main checkout finds that checkout's. */
function nodeModulesWarning(root: string, from: Checkout): string | undefined {
  const borrows = pathInside(from, root) && existsSync(join(from.root, "node_modules"));
  if (!borrows || existsSync(join(root, "node_modules"))) return undefined;
  const remedy = `Run ${propose(projectAt(root)).setup ?? "your install command"} there, or give --setup next time.`;
  return `the worktree has no node_modules, so the gates load the main checkout's packages. ${remedy}`;
}

function virtualenvWarning(root: string, from: Checkout): string | undefined {
  const virtualenv = process.env.VIRTUAL_ENV;
  if (!virtualenv || root === from.root || existsSync(join(root, ".venv"))) return undefined;
  const folders = namesIn(join(virtualenv, "lib")).map((python) => join(virtualenv, "lib", python, "site-packages"));
  const installs = folders.flatMap((folder) => namesIn(folder).map((name) => join(folder, name)));
  const texts = installs.filter((path) => EDITABLE_INSTALL.test(basename(path))).map(readIfExists);
  // A line of its own, or a Python string.
  const sources = texts.flatMap((text) => text?.match(/^\/.*|(?<=['"])\/[^'"\n]+/gm) ?? []);
  if (!sources.some((path) => `${realPath(path)}/`.startsWith(`${from.root}/`))) return undefined;
  const remedy = "Have a setup make a .venv in the worktree, and have the gates run .venv/bin/python.";
  return `the active virtualenv has an editable install of the main checkout, so a gate that uses it tests that code and not the plan's. ${remedy}`;
}

// Below: a worktree has only what is committed. This names what stays in the main checkout, above all what the plan cites.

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
    const remedy = `Read them in ${from.root}, or copy them in during the step that needs them. For ignored files, use .worktreeinclude.`;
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
