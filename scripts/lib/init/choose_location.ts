// Decides where a new plan will live and what it is called. It creates nothing.
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import type { Ledger } from "../../../schema/ledger.ts";
import type { Plan } from "../../../schema/plan.ts";
import type { Settings } from "../../../schema/settings.ts";
import { PLANS } from "../ledger/rules/own_files.ts";
import { freeName } from "../ledger/store.ts";
import { newLedger } from "../step/rules/progress.ts";
import { type Checkout, slugsOf } from "../system/checkout.cjs";
import { commitOf, gitLine, gitList, tryGit } from "../system/git.ts";
import { branchOf } from "../system/head.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command, oneLine } from "../system/rules/text.ts";
import { guessBase } from "../worktree/base_branch.ts";
import { worktreesFolder } from "../worktree/worktree.ts";

export interface LocationRequest {
  slug: string;
  /** The user chose the slug, so another will not do. */
  exact: boolean;
  /** The branch's name, in which `{slug}` stands for the slug. */
  branch?: string;
  base: string | undefined;
  /** The folder for the worktree. Without one the plan runs in place. */
  parent: string | undefined;
}

/** Undefined in a linked worktree or a submodule, where a plan runs in place. */
export async function worktreeParent(checkout: Checkout, { worktreeDir }: Settings): Promise<string | undefined> {
  const isSubmodule = (await gitLine(checkout.root)`rev-parse --show-superproject-working-tree`) !== "";
  if (isSubmodule || checkout.gitDir !== checkout.commonDir) return undefined;
  const usual = worktreesFolder(checkout);
  return worktreeDir ? resolve(dirname(usual), worktreeDir.replace(/^~(?=\/|$)/, homedir())) : usual;
}

export async function chooseLocation(
  checkout: Checkout,
  plan: Plan,
  settings: Settings,
  request: LocationRequest,
): Promise<Ledger> {
  const { root } = checkout;
  const { parent } = request;
  const head = await commitOf(root, "HEAD");
  if (!head) throw refused("the repository has no commit yet", "git commit --allow-empty -m 'First commit'");
  await requireIdentity(root);

  const base = await chooseBase(checkout, request);
  const { slug, branch } = await chooseName(checkout, request);
  const start = parent ? base.tip : head;
  return newLedger(plan, settings, {
    project: basename(root),
    slug,
    planDoc: await freePlanPath(root, slug, start),
    baseBranch: base.name,
    head: start,
    branch: parent ? branch : branchOf(checkout),
    madeBranch: parent && branch,
    worktree: parent ? join(parent, slug) : root,
  });
}

async function requireIdentity(root: string): Promise<void> {
  const { ok, stderr } = await tryGit(root)`var GIT_COMMITTER_IDENT`;
  if (ok) return;
  const why = `git cannot commit: set user.name and user.email (${oneLine(stderr).slice(-120)})`;
  throw refused(why, "git config --global --edit");
}

async function chooseBase(checkout: Checkout, request: LocationRequest): Promise<{ name: string; tip: string }> {
  const { root } = checkout;
  const current = branchOf(checkout);
  if (!current && !(request.parent && request.base)) {
    throw refused("HEAD is detached; switch to a branch, or give --base", command("git", "switch", "-c", request.slug));
  }
  // In place the current branch is the plan's own, so the base has to be guessed.
  const guessed = request.parent ? undefined : await guessBase(root);
  const given = request.base ?? guessed ?? current ?? "";
  const name = given.replace(/^origin\//, "");
  const local = given === name ? await commitOf(root, `refs/heads/${name}`) : undefined;
  const tip = local ?? (await commitOf(root, `refs/remotes/origin/${name}`));
  if (tip) return { name, tip };
  const why = `Cannot start the plan: there is no branch "${given}" to use as its base`;
  throw new CliError(EXIT.usage, why, "git branch --all");
}

async function chooseName(checkout: Checkout, request: LocationRequest): Promise<{ slug: string; branch: string }> {
  const { slug: wanted, exact, parent } = request;
  const slugs = slugsOf(checkout);
  const branches = (await gitLine(checkout.root)`for-each-ref '--format=%(refname:lstrip=2)' refs/heads`).split("\n");
  // A branch named `dev-loop` leaves no room for `dev-loop/<slug>`.
  const pattern = request.branch ?? (branches.includes("dev-loop") ? "dev-loop-{slug}" : "dev-loop/{slug}");
  const branchFor = (name: string): string => pattern.replaceAll("{slug}", name);
  if (parent && !(await tryGit(checkout.root)`check-ref-format --branch ${branchFor(wanted)}`).ok) {
    throw new CliError(EXIT.usage, `Cannot start the plan: git allows no branch named "${branchFor(wanted)}"`);
  }
  if (parent && !pattern.includes("{slug}") && branches.includes(pattern)) {
    throw refused(`a branch ${pattern} exists already; choose another name with --branch`, "git branch --list");
  }

  const hasBranchOrFolder = (name: string): boolean =>
    parent !== undefined && (branches.includes(branchFor(name)) || existsSync(join(parent, name)));
  const slug = freeName(wanted, (name) => slugs.includes(name) || hasBranchOrFolder(name));
  if (exact && parent && slug !== wanted) {
    throw refused(`a plan, branch or folder named ${wanted} exists already; --slug ${slug} is free`, "dev-loop status");
  }
  return { slug, branch: branchFor(slug) };
}

async function freePlanPath(root: string, slug: string, start: string): Promise<string> {
  const committed = await gitList(root)`ls-tree -z --name-only ${start} ${PLANS}/`;
  const isTaken = (name: string): boolean => committed.includes(`${name}.md`) || existsSync(join(root, `${name}.md`));
  const today = new Date().toLocaleDateString("sv"); // Sweden writes 2026-05-01.
  return `${freeName(`${PLANS}/${today}-${slug}`, isTaken)}.md`;
}

function refused(why: string, next: string): CliError {
  return new CliError(EXIT.refused, `Cannot start the plan: ${why}`, next);
}
