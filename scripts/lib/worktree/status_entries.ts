// The paths that differ from HEAD, as `git status --porcelain=v2` lists them.
import type { OpenPlan } from "../ledger/store.ts";
import { type CommandOptions, gitList } from "../system/git.ts";

export interface StatusEntry {
  kind: "changed" | "unmerged" | "untracked";
  /** It ends in a slash for a repository inside this one. */
  path: string;
  isNew: boolean;
  /** `S.M.` and the like for a submodule. */
  submodule: string;
  /** The `update-index --index-info` line that puts it back as in HEAD. */
  asInHead: string;
}

export async function statusEntries({ root, ledger }: OpenPlan, index: CommandOptions): Promise<StatusEntry[]> {
  const lines = await gitList(root, index)`
    status --porcelain=v2 -z --no-renames --untracked-files=all --ignore-submodules=none`;
  const noObject = "0".repeat(ledger.head.length);
  const entries = new Map<string, StatusEntry>();
  for (const line of lines.filter((text) => !text.startsWith("#"))) {
    const entry = readEntry(line, noObject);
    // A file that is in HEAD but not in the index is listed twice, and the first listing knows more.
    if (!entries.has(entry.path)) entries.set(entry.path, entry);
  }
  return [...entries.values()];
}

function readEntry(line: string, noObject: string): StatusEntry {
  const words = line.split(" ");
  const entry = (kind: StatusEntry["kind"], pathAt: number, mode = "0", object = noObject): StatusEntry => {
    const path = words.slice(pathAt).join(" ");
    const submodule = kind === "untracked" ? "" : (words[2] ?? "");
    return { kind, path, submodule, isNew: Number(mode) === 0, asInHead: `${mode} ${object}\t${path}` };
  };
  // ? <path>
  if (words[0] === "?") return entry("untracked", 1);
  // u <XY> <submodule> <mode of base, ours, theirs, file> <object of base, ours, theirs> <path>
  if (words[0] === "u") return entry("unmerged", 10, words[4], words[8]);
  // 1 <XY> <submodule> <mode in HEAD, index, file> <object in HEAD, index> <path>
  return entry("changed", 8, words[3], words[6]);
}
