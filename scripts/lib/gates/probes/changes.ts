// What a step has changed, sorted by what each probe needs.
import { basename } from "node:path";
import { isOurs } from "../../ledger/rules/own_files.ts";
import { git, gitList, tryGit } from "../../system/git.ts";
import { readTests } from "../../toolchains/weakened/test_file.ts";
import {
  belongsToTests,
  isCode,
  isDocumentation,
  isLoadableCode,
  isNamedAsTest,
  mayBeProduct,
  setsUpTests,
} from "../rules/probe_files.ts";

export interface StepChanges {
  /** The product's code that was added or edited. */
  source: string[];
  /** Added files that hold tests. */
  newTests: string[];
  /** Every changed file that belongs to the tests, if the old tests could now fail unnoticed. Otherwise none. */
  testFilesToRestore: string[];
  /** Edited Rust files that held tests beside their code. */
  withInlineTests: string[];
}

interface Change {
  path: string;
  /** Added, deleted or modified. */
  status: "A" | "D" | "M";
}

export async function stepChanges(root: string, from: string, tree: string): Promise<StepChanges> {
  const changes = (await changedFiles(root, from, tree)).filter(({ path }) => !isOurs(path) && !isDocumentation(path));
  const ofTests = changes.filter(({ path }) => belongsToTests(path));
  const ofProduct = changes.filter(({ path }) => !belongsToTests(path));
  const source = ofProduct.filter(({ path, status }) => status !== "D" && isLoadableCode(path));

  const newTests: string[] = [];
  for (const { path } of ofTests.filter((change) => change.status === "A" && isLoadableCode(change.path))) {
    if (isNamedAsTest(path) || (await holdsTests(root, tree, path))) newTests.push(path);
  }
  const withInlineTests: string[] = [];
  for (const { path } of source.filter((change) => change.status === "M" && change.path.endsWith(".rs"))) {
    if (await holdsTests(root, from, path)) withInlineTests.push(path);
  }
  // Where only tests changed, the old ones have run on this very code already.
  const touchesOldTests = ofTests.some(({ path, status }) => status !== "A" || setsUpTests(path));
  const testFilesToRestore = touchesOldTests && ofProduct.length > 0 ? ofTests.map(({ path }) => path) : [];
  return { source: source.map(({ path }) => path), newTests, testFilesToRestore, withInlineTests };
}

/** Of changed files that belong to the tests, those that may be the product's: code without tests, or data that it names. */
export async function perhapsOfProduct(root: string, from: string, tree: string, paths: string[]): Promise<string[]> {
  const changes = (await changedFiles(root, from, tree)).filter(
    ({ path }) => paths.includes(path) && mayBeProduct(path),
  );
  const doubtful: string[] = [];
  for (const { path, status } of changes) {
    const version = status === "A" ? tree : from;
    const isDoubtful = isCode(path)
      ? !(await holdsTests(root, version, path))
      : await isNamedByProduct(root, tree, path);
    if (isDoubtful) doubtful.push(path);
  }
  return doubtful;
}

async function holdsTests(root: string, treeish: string, path: string): Promise<boolean> {
  return readTests(path, await git(root)`cat-file blob ${treeish}:${path}`).tests.length > 0;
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
