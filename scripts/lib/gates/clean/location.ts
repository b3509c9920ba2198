// Where clean checkouts lie: away from the repository, and from any folder whose packages or settings a tool would find.
import { accessSync, constants, existsSync, mkdirSync, readdirSync, realpathSync, rmSync, statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { homedir, tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import type { PlanLocation } from "../../ledger/paths.ts";
import { readIfExists } from "../../system/files.ts";
import { run } from "../../system/git.ts";
import { CliError, EXIT } from "../../system/rules/cli_error.ts";
import { hash } from "../../system/rules/hash.ts";
import { PROJECT_MARKERS } from "../../toolchains/ecosystems.ts";

/** What tools look for in the folders above a project. */
const FOUND_FROM_BELOW = [
  ...PROJECT_MARKERS,
  ..."node_modules .git .venv .editorconfig tsconfig.json conftest.py pytest.ini setup.cfg tox.ini".split(" "),
];

/** Holds the git directory of the plan's worktree. Once that is gone, so may the checkout be. */
const OWNER_FILE = "owner";

/** In the order of preference. */
function parentFolders(): string[] {
  const { DEV_LOOP_CHECKOUTS, XDG_CACHE_HOME } = process.env;
  if (DEV_LOOP_CHECKOUTS) return [resolve(DEV_LOOP_CHECKOUTS)];
  const name = `dev-loop-checkouts-${process.getuid?.()}`;
  return [tmpdir(), XDG_CACHE_HOME || join(homedir(), ".cache"), "/var/tmp"].map((folder) => resolve(folder, name));
}

function nameOf({ commonDir, slug }: PlanLocation): string {
  return hash([realpathSync(commonDir), slug], 12);
}

/** Makes the folder that holds the plan's clean checkout, and what we remember of it. */
export async function makeHome(plan: PlanLocation): Promise<string> {
  const candidates = parentFolders();
  const parent = candidates.filter(isIsolated).find(claim) ?? candidates.find(claim);
  if (!parent) {
    const why = `${candidates[0]} cannot be written, or is another user's. Set DEV_LOOP_CHECKOUTS to a folder of yours`;
    throw new CliError(EXIT.person, `Cannot make a clean checkout: ${why}`);
  }
  const home = join(realpathSync(parent), nameOf(plan));
  if (!existsSync(home)) await removeOrphans(parent);
  mkdirSync(home, { recursive: true, mode: 0o700 });
  await writeFile(join(home, OWNER_FILE), plan.gitDir);
  return home;
}

export function homesOf(plan: PlanLocation): string[] {
  const homes = parentFolders().map((parent) => join(parent, nameOf(plan)));
  return homes.filter(existsSync);
}

/** Also read-only folders, such as those of a Go module cache. The `rm` of fs/promises would hold every path in memory. */
export async function removeAll(path: string): Promise<void> {
  try {
    rmSync(path, { recursive: true, force: true });
  } catch {
    await run(dirname(path))`chmod u+rwX . && chmod -R u+rwX ${path}`;
    rmSync(path, { recursive: true, force: true });
  }
}

function isIsolated(folder: string): boolean {
  if (FOUND_FROM_BELOW.some((name) => existsSync(join(folder, name)))) return false;
  return folder === dirname(folder) || isIsolated(dirname(folder));
}

/** A checkout may hold copies of secrets, and its files are run, so nobody else may own the folder. */
function claim(folder: string): boolean {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, constants.W_OK);
    return statSync(folder).uid === process.getuid?.();
  } catch {
    return false;
  }
}

/** The checkouts of repositories that were moved or deleted with a plan still open. */
async function removeOrphans(parent: string): Promise<void> {
  for (const name of readdirSync(parent).filter((entry) => /^[0-9a-f]{12}$/.test(entry))) {
    const owner = readIfExists(join(parent, name, OWNER_FILE));
    if (owner && !existsSync(owner)) await removeAll(join(parent, name));
  }
}
