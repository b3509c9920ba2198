// Where the gates in a new worktree would load the main checkout's code or packages in place of its own.
import { existsSync, readdirSync, readFileSync, realpathSync } from "node:fs";
import { basename, join } from "node:path";
import type { Checkout } from "../system/checkout.cjs";
import { propose } from "../toolchains/detect/propose.ts";
import { projectAt } from "../worktree/project_files.ts";
import { pathInside } from "../worktree/worktree.ts";

/** What `pip install -e` leaves in a virtualenv. Each holds the path of the source. */
const EDITABLE_INSTALL = /\.pth$|\.egg-link$|^__editable__.*\.py$/;

/** Node looks for packages in every folder above, so a worktree inside the main checkout finds that checkout's. */
export function nodeModulesWarning(root: string, from: Checkout): string | undefined {
  const borrows = pathInside(from, root) && existsSync(join(from.root, "node_modules"));
  if (!borrows || existsSync(join(root, "node_modules"))) return undefined;
  const remedy = `Run ${propose(projectAt(root)).setup ?? "your install command"} there, or give --setup next time.`;
  return `the worktree has no node_modules, so the gates load the main checkout's packages. ${remedy}`;
}

export function virtualenvWarning(root: string, from: Checkout): string | undefined {
  const virtualenv = process.env.VIRTUAL_ENV;
  if (!virtualenv || root === from.root || existsSync(join(root, ".venv"))) return undefined;
  const sources = editableSourcesOf(virtualenv);
  if (!sources.some((path) => `${path}/`.startsWith(`${from.root}/`))) return undefined;
  const remedy = "Have a setup make a .venv in the worktree, and have the gates run .venv/bin/python.";
  return `the active virtualenv has an editable install of the main checkout, so a gate that uses it tests that code and not the plan's. ${remedy}`;
}

function editableSourcesOf(virtualenv: string): string[] {
  const packages = pathsIn(join(virtualenv, "lib")).flatMap((python) => pathsIn(join(python, "site-packages")));
  const texts = packages
    .filter((path) => EDITABLE_INSTALL.test(basename(path)))
    .map((path) => readFileSync(path, "utf8"));
  // A line of its own, or a Python string.
  const paths = texts.flatMap((text) => text.match(/^\/.*|(?<=['"])\/[^'"\n]+/gm) ?? []);
  return paths.filter((path) => existsSync(path)).map((path) => realpathSync(path));
}

function pathsIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}
