// States that `git add` would hash without complaint, although the hash would not stand for the files.
import { join } from "node:path";
import type { Remedy } from "../ledger/rules/snapshot.ts";
import { excludeFile, excludePattern, type OpenPlan } from "../ledger/store.ts";
import { readIfExists } from "../system/files.ts";
import { command, listed, quote } from "../system/rules/text.ts";
import type { StatusEntry } from "./status_entries.ts";

export function unhashableState(work: OpenPlan, entries: StatusEntry[]): Remedy | undefined {
  return unresolvedConflicts(work, entries) ?? nestedRepository(work, entries) ?? dirtySubmodule(entries);
}

export function withConflictMarkers(root: string, paths: string[]): string[] {
  return paths.filter((path) => /^(?:<{7}|>{7}) /m.test(readIfExists(join(root, path)) ?? ""));
}

function unresolvedConflicts({ root }: OpenPlan, entries: StatusEntry[]): Remedy | undefined {
  const unmerged = entries.filter(({ kind }) => kind === "unmerged").map(({ path }) => path);
  const conflicts = withConflictMarkers(root, unmerged);
  if (conflicts.length === 0) return undefined;
  const why = `conflicts are unresolved in ${listed(conflicts)}; edit those files`;
  return { why, command: "dev-loop gate", conflicts };
}

function nestedRepository(work: OpenPlan, entries: StatusEntry[]): Remedy | undefined {
  const modules = readIfExists(join(work.root, ".gitmodules")) ?? "";
  // A gitlink that a merge brings is someone else's commit already.
  const isStagedByHand = ({ path, isNew, submodule }: StatusEntry): boolean =>
    isNew && submodule.startsWith("S") && !modules.includes(path) && !work.ledger.merging;
  const path = entries.find((entry) => entry.path.endsWith("/") || isStagedByHand(entry))?.path;
  if (!path) return undefined;
  const unstage = command("git", "-C", work.root, "rm", "-qf", "--cached", "--ignore-unmatch", "--", path);
  const ignore = `${command("printf", "\\n%s\\n", excludePattern(path))} >> ${quote(excludeFile(work))}`;
  return {
    why: `${path} is a git repository of its own, whose files cannot be committed here; move it, or ignore it`,
    command: `${unstage} && ${ignore}`,
  };
}

function dirtySubmodule(entries: StatusEntry[]): Remedy | undefined {
  // `M` stands for changed files in it, and `U` for untracked ones.
  const path = entries.find(({ submodule }) => /^S.(?:M|.U)/.test(submodule))?.path;
  if (!path) return undefined;
  return {
    why: `submodule ${path} has uncommitted changes, which no commit here can hold; commit or undo them there`,
    command: "dev-loop gate",
  };
}
