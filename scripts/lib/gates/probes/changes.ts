// What a tree has changed, sorted by what each probe needs.
import { basename } from "node:path";
import { isOurs } from "../../ledger/rules/own_files.ts";
import { git, gitList, tryGit } from "../../system/git.ts";
import { onlyAddsTests, readTests } from "../../toolchains/weakened/test_file.ts";
import {
  belongsToTests,
  isCode,
  isDocumentation,
  isLoadableCode,
  isNamedAsTest,
  mayBeProduct,
  setsUpTests,
} from "../rules/probe_files.ts";
import type { Probing } from "./test_runs.ts";

export interface Changes {
  /** The product's code that was added or edited. */
  source: string[];
  /** Something other than tests and docs changed. */
  touchesProduct: boolean;
  /** Each added file that holds tests, and at least how many. */
  newTests: Map<string, number>;
  /** Every changed file that belongs to the tests. */
  ofTests: string[];
  /** What became of the old ones. `extended`: their files have only gained tests. */
  oldTests: "untouched" | "extended" | "edited";
  /** Changed files that may hold both tests and a part of the product, which cannot go back without breaking it. */
  mixed: string[];
}

interface Change {
  path: string;
  /** Added, deleted or modified. */
  status: "A" | "D" | "M";
}

export async function changesOf({ work: { root }, from, tree }: Probing): Promise<Changes> {
  const textOf = (version: string, path: string): Promise<string> => git(root)`cat-file blob ${version}:${path}`;
  const testsIn = async ({ path, status }: Change): Promise<number> =>
    readTests(path, await textOf(status === "A" ? tree : from, path)).tests.length;
  // Such as `src/spec/parser.js`, which holds no test, or `api/fixtures/teams.json`, which the product names.
  const isOfProduct = async (change: Change): Promise<boolean> =>
    mayBeProduct(change.path) &&
    (isCode(change.path) ? (await testsIn(change)) === 0 : await isNamedByProduct(root, tree, change.path));
  const isExtended = async ({ path, status }: Change): Promise<boolean> =>
    status === "M" && onlyAddsTests({ file: path, before: await textOf(from, path), after: await textOf(tree, path) });

  const changes: Changes = {
    source: [],
    touchesProduct: false,
    newTests: new Map(),
    ofTests: [],
    oldTests: "untouched",
    mixed: [],
  };
  for (const change of await changedFiles(root, from, tree)) {
    const { path, status } = change;
    if (isOurs(path) || isDocumentation(path)) continue;
    if (!belongsToTests(path)) {
      changes.touchesProduct = true;
      if (status !== "D" && isLoadableCode(path)) changes.source.push(path);
      if (status === "M" && path.endsWith(".rs") && (await testsIn(change)) > 0) changes.mixed.push(path);
    } else if (await isOfProduct(change)) {
      changes.touchesProduct = true;
      if (status !== "A") changes.mixed.push(path);
    } else if (status === "A" && !setsUpTests(path)) {
      changes.ofTests.push(path);
      const count = isLoadableCode(path) ? Math.max(await testsIn(change), Number(isNamedAsTest(path))) : 0;
      if (count > 0) changes.newTests.set(path, count);
    } else {
      changes.ofTests.push(path);
      changes.oldTests = changes.oldTests !== "edited" && (await isExtended(change)) ? "extended" : "edited";
    }
  }
  return changes;
}

async function isNamedByProduct(root: string, tree: string, path: string): Promise<boolean> {
  const { stdout } = await tryGit(root)`grep -z -l -F -e ${basename(path)} ${tree}`;
  const naming = stdout.split("\0").map((hit) => hit.slice(`${tree}:`.length));
  return naming.some((file) => isLoadableCode(file) && !belongsToTests(file));
}

/** Plain files only: no links and no submodules. */
async function changedFiles(root: string, from: string, to: string): Promise<Change[]> {
  const entries = await gitList(root)`diff-tree -r -z --raw ${from} ${to}`;
  const changes: Change[] = [];
  for (let at = 0; at < entries.length; at += 2) {
    const status = /^:(?:100|000)\d+ (?:100|000)\d+ .* ([ADM])$/.exec(entries[at] ?? "")?.[1];
    if (status) changes.push({ path: entries[at + 1] ?? "", status: status as Change["status"] });
  }
  return changes;
}
