// Reads the difference between two git trees for the finder, which names what may weaken the project's checks.
import { PROJECT_SETTINGS } from "../plan/rules/settings_files.ts";
import { deletedPaths, git, gitBytes, gitList } from "../system/git.ts";
import { filesFrom, type ProjectFiles } from "../toolchains/project_files.ts";
import { classifyWeakenings, type Weakenings } from "../toolchains/weakened/classify.ts";
import { losesTest } from "../toolchains/weakened/finding.ts";
import { TOOLING } from "../toolchains/weakened/gate_changes.ts";
import { languageOf } from "../toolchains/weakened/languages.ts";
import { settingsIn } from "../toolchains/weakened/settings.ts";
import { isDocumentation, isNamedAsTest } from "./rules/probe_files.ts";

interface TreeChange {
  root: string;
  from: string;
  to: string;
  /** The gates' commands. With fewer, it finds no more. */
  gates: string[];
}

/** Path -> object id of each regular file. A link or a submodule has no text to read. */
type Blobs = Map<string, string>;

export async function findWeakenings({ root, from, to, gates }: TreeChange): Promise<Weakenings> {
  const [oldBlobs, newBlobs] = await Promise.all([listBlobs(root, from), listBlobs(root, to)]);
  const changed = [...new Set([...oldBlobs.keys(), ...newBlobs.keys()])]
    .filter((file) => oldBlobs.get(file) !== newBlobs.get(file))
    .sort();

  // The rules are pure, so they cannot wait for a file. We note what they ask for, read it in one go, and ask them again.
  const texts = new Map<string, string>();
  const wanted = new Set<string>();
  const filesOf = (blobs: Blobs): ProjectFiles =>
    filesFrom(blobs.keys(), (file) => {
      const id = blobs.get(file)!;
      if (!texts.has(id)) wanted.add(id);
      return texts.get(id) ?? "";
    });
  const trees = { before: filesOf(oldBlobs), after: filesOf(newBlobs) };
  for (;;) {
    const found = classifyWeakenings({ changed, trees, gates, settingsFile: PROJECT_SETTINGS });
    if (wanted.size === 0) return found;
    for (const [id, text] of await readBlobs(root, [...wanted])) texts.set(id, text);
    wanted.clear();
  }
}

/** Whether fewer tests may run after the change than before it. */
export async function removesTests(root: string, from: string, to: string): Promise<boolean> {
  const { suspects } = await findWeakenings({ root, from, to, gates: [] });
  const deleted = await deletedPaths(root, from, to);
  return suspects.some(losesTest) || deleted.some(isNamedAsTest);
}

/** One git call, by which a walk through many commits passes over those that change only docs and the product's code. */
export async function mayWeaken({ root, from, to }: TreeChange): Promise<boolean> {
  const isProduct = (file: string): boolean =>
    languageOf(file)?.home.test(file) === false && file.includes("/") && !TOOLING.test(file);
  const changed = await gitList(root)`diff-tree -r -z --name-only --no-renames ${from} ${to}`;
  return changed.some((file) => settingsIn(file).length > 0 || !(isProduct(file) || isDocumentation(file)));
}

async function listBlobs(root: string, tree: string): Promise<Blobs> {
  const entries = (await git(root)`ls-tree -r -z --full-tree ${tree}`).split("\0");
  const blobs: Blobs = new Map();
  for (const entry of entries.filter((line) => line.startsWith("100"))) {
    const tab = entry.indexOf("\t");
    blobs.set(entry.slice(tab + 1), entry.slice("100644 blob ".length, tab));
  }
  return blobs;
}

async function readBlobs(root: string, ids: string[]): Promise<[string, string][]> {
  const output = await gitBytes(root, { input: `${ids.join("\n")}\n` })`cat-file --batch`;
  let at = 0;
  return ids.map((id) => {
    const start = output.indexOf("\n", at) + 1;
    const size = Number(output.toString("latin1", at, start).split(" ")[2]);
    if (Number.isNaN(size)) throw new Error(`Cannot read the step's changes: git has no object ${id}`);
    at = start + size + 1;
    return [id, output.toString("utf8", start, start + size).replace(/^\ufeff|\r(?=\n)/g, "")];
  });
}
