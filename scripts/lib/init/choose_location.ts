// Decides where a new plan will live and what it is called. It creates nothing.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import type { Ledger } from "../../../schema/ledger.ts";
import type { Plan } from "../../../schema/plan.ts";
import type { Settings } from "../../../schema/settings.ts";
import { freeName } from "../ledger/registry.ts";
import { PLANS } from "../ledger/rules/own_files.ts";
import { newLedger } from "../step/rules/rebuild.ts";
import { type Checkout, slugsOf } from "../system/checkout.cjs";
import { gitLine, gitList, tryGit } from "../system/git.ts";
import { commitOf } from "../system/git_queries.ts";
import { branchOf } from "../system/head.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command, oneLine } from "../system/rules/text.ts";
import { guessBase } from "../worktree/base_branch.ts";
import { checkoutOfBranch } from "../worktree/worktree.ts";

export interface LocationRequest {
  slug: string;
  /** The user chose the slug, so another will not do. */
  exact: boolean;
  base: string | undefined;
  /** The folder for the worktree. Without one the plan runs in place. */
  parent: string | undefined;
}

export async function chooseLocation(
  checkout: Checkout,
  plan: Plan,
  settings: Settings,
  request: LocationRequest,
): Promise<Ledger> {
  const { root } = checkout;
  const head = await commitOf(root, "HEAD");
  const current = branchOf(checkout);
  if (!head) throw refused("the repository has no commit yet", "git commit --allow-empty -m 'First commit'");
  const identity = await tryGit(root)`var GIT_COMMITTER_IDENT`;
  if (!identity.ok) {
    throw refused(
      `git cannot commit: set user.name and user.email (${oneLine(identity.stderr).slice(-120)})`,
      "git config --global --edit",
    );
  }
  if (!current && !(request.parent && request.base)) {
    throw refused("HEAD is detached; switch to a branch, or give --base", command("git", "switch", "-c", request.slug));
  }

  const named = request.base ?? (request.parent ? current : ((await guessBase(root)) ?? current)) ?? "";
  const baseBranch = named.replace(/^origin\//, "");
  const remote = await commitOf(root, `refs/remotes/origin/${baseBranch}`);
  const tip = named === baseBranch ? ((await commitOf(root, `refs/heads/${baseBranch}`)) ?? remote) : remote;
  if (!tip) {
    throw new CliError(
      EXIT.usage,
      `Cannot start the plan: there is no branch "${named}" to use as its base`,
      "git branch --all",
    );
  }

  const branches = (await gitLine(root)`for-each-ref '--format=%(refname:lstrip=2)' refs/heads`).split("\n");
  // A branch named `dev-loop` leaves no room for `dev-loop/<slug>`.
  const branchFor = (slug: string): string => `dev-loop${branches.includes("dev-loop") ? "-" : "/"}${slug}`;
  const holder = request.parent && (await checkoutOfBranch(checkout, branchFor(request.slug)));
  if (holder && (request.exact || !slugsOf(checkout).includes(request.slug))) {
    throw refused(
      `branch ${branchFor(request.slug)} is checked out in ${holder}; choose another name with --slug`,
      "git worktree list",
    );
  }
  const isTaken = (slug: string): boolean =>
    slugsOf(checkout).includes(slug) ||
    (request.parent !== undefined && (branches.includes(branchFor(slug)) || existsSync(join(request.parent, slug))));
  const slug = freeName(request.slug, isTaken);
  if (request.exact && request.parent && slug !== request.slug) {
    throw refused(
      `a plan, branch or folder named ${request.slug} exists already; --slug ${slug} is free`,
      "dev-loop status",
    );
  }

  const start = request.parent ? tip : head;
  const committed = await gitList(root)`ls-tree -z --name-only ${start} ${PLANS}/`;
  const today = new Date().toLocaleDateString("sv");
  const name = freeName(
    `${PLANS}/${today}-${slug}`,
    (path) => committed.includes(`${path}.md`) || existsSync(join(root, `${path}.md`)),
  );
  const where = request.parent
    ? { branch: branchFor(slug), worktree: join(request.parent, slug) }
    : { branch: current, worktree: root };
  return newLedger(plan, settings, {
    project: basename(root),
    slug,
    planDoc: `${name}.md`,
    baseBranch,
    head: start,
    ...where,
  });
}

function refused(why: string, next: string): CliError {
  return new CliError(EXIT.refused, `Cannot start the plan: ${why}`, next);
}
