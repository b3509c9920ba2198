// Reads the difference between two git trees, and names the checks that it weakens.
import { PROJECT_SETTINGS } from "../plan/rules/project_settings.ts";
import { git, gitBytes, gitList } from "../system/git.ts";
import { filesFrom, type ProjectFiles } from "../toolchains/project_files.ts";
import { classifyWeakenings, isSource, mayHoldChecks, type Weakenings } from "../toolchains/weakened/classify.ts";
import { againstBothSides, asOneSide, type MergeSide } from "../toolchains/weakened/conflicts.ts";
import type { Weakening } from "../toolchains/weakened/finding.ts";
import { reachOf } from "../toolchains/weakened/reach.ts";

export interface TreeChange {
  root: string;
  from: string;
  to: string;
  ignore: string[];
  gates: Record<string, string>;
  stepText: string;
}

/** Path -> object id of each regular file. A link or a submodule has no text to read. */
type Blobs = Map<string, string>;

const MAX_KEPT_TEXTS = 2000;

export async function findWeakenings(change: TreeChange): Promise<Weakenings> {
  return (await judgeChange(change, new Map())).weakenings;
}

/** Whether fewer tests may run after the change than before it. */
export async function removesTests(root: string, from: string, to: string): Promise<boolean> {
  const { stops } = await findWeakenings({ root, from, to, ignore: [], gates: {}, stepText: "" });
  return stops.some(({ key }) => /^(?:deleted-test|skip):/.test(key));
}

/**
 * For a walk through many commits, in either direction: gives what would stop each. `from` and `to` must be full ids.
 * A commit next to one that was judged costs one git call, if it changes no test and nothing that the gates lead to.
 */
export function stopsFinder(): (change: TreeChange) => Promise<Weakening[]> {
  const texts = new Map<string, string>();
  /** By commit and gates, the paths at which following the gates looked. */
  const consulted = new Map<string, Set<string>>();
  return async (change) => {
    const { root, from, to, gates } = change;
    const keys = [from, to].map((commit) => JSON.stringify([commit, gates]));
    let paths = keys.map((key) => consulted.get(key)).find(Boolean);
    const matters = (file: string): boolean => file === PROJECT_SETTINGS || mayHoldChecks(file) || paths!.has(file);
    let stops: Weakening[] = [];
    if (!paths || (await gitList(root)`diff-tree -r -z --name-only --no-renames ${from} ${to}`).some(matters)) {
      const judged = await judgeChange(change, texts);
      stops = judged.weakenings.stops;
      paths = judged.consulted;
    }
    for (const key of keys) consulted.set(key, paths);
    if (texts.size > MAX_KEPT_TEXTS) texts.clear();
    return stops;
  };
}

/** `texts` holds, by object id, the files that were read so far. */
async function judgeChange(
  change: TreeChange,
  texts: Map<string, string>,
): Promise<{ weakenings: Weakenings; consulted: Set<string> }> {
  const { root, ignore, gates, stepText } = change;
  const [oldBlobs, newBlobs] = await Promise.all([listBlobs(root, change.from), listBlobs(root, change.to)]);
  const changed = [...new Set([...oldBlobs.keys(), ...newBlobs.keys()])]
    .filter((file) => oldBlobs.get(file) !== newBlobs.get(file) && !ignore.includes(file))
    .sort();

  // The rules are pure, so they cannot wait for a file. We note what they ask for, read it in one go, and ask them again.
  const wanted = new Set<string>();
  const filesOf = (blobs: Blobs): ProjectFiles =>
    filesFrom(blobs.keys(), (file) => {
      const id = blobs.get(file)!;
      if (!texts.has(id)) wanted.add(id);
      return texts.get(id) ?? "";
    });
  const withFilesRead = async <T>(rule: () => T): Promise<T> => {
    const result = rule();
    if (wanted.size === 0) return result;
    for (const [id, text] of await readBlobs(root, [...wanted])) texts.set(id, text);
    wanted.clear();
    return withFilesRead(rule);
  };

  const trees = { before: filesOf(oldBlobs), after: filesOf(newBlobs) };
  for (const file of changed.filter(isSource)) {
    trees.before.read(file);
    trees.after.read(file);
  }
  const consulted = new Set<string>();
  let hasConflicts = false;
  const judgeAs = async (side: MergeSide): Promise<Weakenings> => {
    const before = asOneSide(trees, side, () => (hasConflicts = true));
    const reach = await withFilesRead(() => ({
      before: reachOf(notingPaths(before, consulted), gates),
      after: reachOf(notingPaths(trees.after, consulted), gates),
    }));
    const checked = { changed, trees: { ...trees, before }, reach, settingsFile: PROJECT_SETTINGS, stepText };
    return withFilesRead(() => classifyWeakenings(checked));
  };
  const ours = await judgeAs("ours");
  return { weakenings: hasConflicts ? againstBothSides(ours, await judgeAs("theirs")) : ours, consulted };
}

/** Listings are not noted: they serve to find manifests, and a change to one of those is always judged. */
function notingPaths(files: ProjectFiles, paths: Set<string>): ProjectFiles {
  const noted = (path: string): string => {
    paths.add(path);
    return path;
  };
  return { ...files, has: (path) => files.has(noted(path)), read: (path) => files.read(noted(path)) };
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
