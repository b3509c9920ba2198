// Reads the difference between two git trees, and names the checks that it weakens.
import { git, gitBytes } from "../system/git.ts";
import { classifyWeakenings, isSource, reachOf, type Weakenings } from "../toolchains/weakened/classify.ts";
import type { FileTree } from "../toolchains/weakened/finding.ts";

/** How many files deep a gate is followed: a Makefile that runs a script that runs `npm test` is three. */
const MAX_ROUNDS = 8;

export async function findWeakenings(input: {
  root: string;
  from: string;
  to: string;
  ignore: string[];
  gates: Record<string, string>;
  stepText: string;
}): Promise<Weakenings> {
  const { root, gates, stepText } = input;
  const [old, now] = await Promise.all([listBlobs(root, input.from), listBlobs(root, input.to)]);
  const changed = [...new Set([...old.keys(), ...now.keys()])]
    .filter((file) => old.get(file) !== now.get(file) && !input.ignore.includes(file))
    .sort();

  // The rules are pure, so they cannot wait for a file. We note what they ask for, read it in one go, and ask them again.
  const texts = new Map<string, string>();
  const wanted = new Set<string>();
  const tree = (blobs: Map<string, string>): FileTree => ({
    files: new Set(blobs.keys()),
    read(file) {
      const id = blobs.get(file);
      if (id && !texts.has(id)) wanted.add(id);
      return (id && texts.get(id)) ?? "";
    },
  });
  const settle = async <T>(rule: () => T): Promise<T> => {
    for (let round = 0; ; round++) {
      const result = rule();
      if (wanted.size === 0 || round === MAX_ROUNDS) return result;
      for (const [id, text] of await readBlobs(root, [...wanted])) texts.set(id, text);
      wanted.clear();
    }
  };
  const step = { changed, before: tree(old), after: tree(now), gates, stepText };
  for (const file of changed.filter(isSource)) for (const side of [step.before, step.after]) side.read(file);
  const reach = await settle(() => reachOf(step));
  return settle(() => classifyWeakenings(step, reach));
}

/** Path -> object id of each regular file. A link or a submodule has no text to read. */
async function listBlobs(root: string, tree: string): Promise<Map<string, string>> {
  const entries = (await git(root)`ls-tree -r -z --full-tree ${tree}`).split("\0");
  const blobs = new Map<string, string>();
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
