// The working files as a git tree: the heart of the fingerprint. Our own files count as they are in HEAD.
import { existsSync, mkdtempSync, readlinkSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Objection } from "../../../schema/gates.ts";
import { excludeFile, excludePattern } from "../ledger/registry.ts";
import { isWaived } from "../ledger/rules/objections.ts";
import { isLocalState } from "../ledger/rules/own_files.ts";
import type { WorkingTree } from "../ledger/rules/snapshot.ts";
import { stepInTree } from "../ledger/rules/steps.ts";
import type { OpenPlan } from "../ledger/store.ts";
import type { CommandOptions } from "../system/command.ts";
import { statOf } from "../system/file_tree.ts";
import { readIfExists } from "../system/files.ts";
import { git, gitLine, gitList, tryGit } from "../system/git.ts";
import { ADD, except } from "../system/git_index.ts";
import { changedPaths } from "../system/git_queries.ts";
import { command, listed, quote } from "../system/rules/text.ts";
import { reasonToWithhold, reasonToWithholdLink } from "./rules/withheld_files.ts";
import { copyIndex } from "./staged_for_gates.ts";

/** A line of `git status --porcelain=v2`. */
interface Entry {
  kind: "changed" | "unmerged" | "untracked";
  path: string;
  isNew: boolean;
  /** `S.M.` and the like for a submodule. */
  submodule: string;
  /** The `update-index --index-info` line that puts it back as in HEAD. */
  asInHead: string;
}

interface StageOptions {
  /** Also take the files that are otherwise withheld, such as secrets: for keeping work, never for a step's commit. */
  includeWithheld?: boolean;
  /** Another index than the user's own. */
  indexFile?: string;
}

/** Hashes a copy of the index, so the user's staging is untouched. */
export async function workingTree(work: OpenPlan, { includeWithheld }: StageOptions = {}): Promise<WorkingTree> {
  const folder = mkdtempSync(join(tmpdir(), "dev-loop-"));
  const index = join(work.gitDir, "index");
  const copy = join(folder, "index");
  try {
    if (existsSync(index)) copyIndex(index, copy);
    return await stage(work, { includeWithheld, indexFile: copy });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Stages the working files. */
export async function stage(work: OpenPlan, { includeWithheld, indexFile }: StageOptions = {}): Promise<WorkingTree> {
  const index: CommandOptions = { env: { GIT_INDEX_FILE: indexFile } };
  const { root, ledger } = work;
  const updateIndex = async (flags: string[], lines: string[]): Promise<void> => {
    if (lines.length > 0) await git(root, { ...index, input: `${lines.join("\0")}\0` })`update-index -z ${flags}`;
  };

  const [flags, seen] = await Promise.all([gitList(root, index)`ls-files -v -z`, statusOf(work, index)]);
  const flagged = (mark: string): string[] => flags.filter((line) => line[0] === mark).map((line) => line.slice(2));
  const assumed = flagged("h");
  const skipWorktree = flagged("S").filter((path) => existsSync(join(root, path)));
  await updateIndex(["--no-assume-unchanged", "--stdin"], assumed);
  try {
    const entries = assumed.length > 0 ? await statusOf(work, index) : seen;
    const isOwn = ({ path }: Entry): boolean => path === ledger.planDoc || isLocalState(path);
    const own = entries.filter(isOwn);
    const theirs = entries.filter((entry) => !isOwn(entry));
    const unhashable = unhashableState(work, theirs);
    const { withheld, left } = includeWithheld ? { withheld: [], left: [] } : await withheldEntries(work, theirs);
    if (theirs.length === 0 && indexFile) {
      return { hash: await gitLine(root)`rev-parse HEAD^{tree}`, changed: [], withheld, skipWorktree };
    }
    if (unhashable && !(includeWithheld && theirs.every(({ path }) => !path.endsWith("/")))) {
      return { hash: "", changed: theirs.map(({ path }) => path), withheld, skipWorktree, unhashable };
    }
    const untracked = left.filter(({ kind }) => kind === "untracked").map(({ path }) => path);
    await git(root, index)`${ADD} -A ${except(untracked)}`;
    await updateIndex(
      ["--index-info"],
      [...own, ...left].map(({ asInHead }) => asInHead),
    );
    const hash = await gitLine(root, index)`write-tree`;
    return { hash, changed: await changedPaths(root, "HEAD", hash), withheld, skipWorktree, unhashable };
  } finally {
    if (!indexFile) {
      await updateIndex(
        ["--assume-unchanged", "--stdin"],
        assumed.filter((path) => existsSync(join(root, path))),
      );
    }
  }
}

async function statusOf({ root, ledger }: OpenPlan, index: CommandOptions): Promise<Entry[]> {
  const absent = `0 ${"0".repeat(ledger.head.length)}`;
  const listing = await gitList(root, index)`
    status --porcelain=v2 -z --no-renames --untracked-files=all --ignore-submodules=none`;
  const lines = listing.filter((line) => !line.startsWith("#"));
  const entries = lines.map((line): Entry => {
    const words = line.split(" ");
    const kind = words[0] === "?" ? "untracked" : words[0] === "u" ? "unmerged" : "changed";
    const path = words.slice({ untracked: 1, changed: 8, unmerged: 10 }[kind]).join(" ");
    const inHead = { untracked: absent, changed: `${words[3]} ${words[6]}`, unmerged: `${words[4]} ${words[8]}` }[kind];
    const submodule = kind === "untracked" ? "" : (words[2] ?? "");
    return { kind, path, isNew: /^0+ /.test(inHead), submodule, asInHead: `${inHead}\t${path}` };
  });
  // A file that is in HEAD but not in the index is listed twice, and the first listing knows more.
  return [...new Map(entries.toReversed().map((entry) => [entry.path, entry])).values()].toReversed();
}

/** New files that a person should see first. `left` also has those that were staged and have been ignored since. */
async function withheldEntries(
  { root, ledger }: OpenPlan,
  entries: Entry[],
): Promise<{ withheld: WorkingTree["withheld"]; left: Entry[] }> {
  const result: { withheld: WorkingTree["withheld"]; left: Entry[] } = { withheld: [], left: [] };
  for (const entry of entries.filter(({ kind }) => kind === "untracked" || !ledger.merging)) {
    const objection = objectionTo(root, entry);
    if (!objection || isWaived(ledger, stepInTree(ledger), objection.key)) continue;
    result.left.push(entry);
    const ignored = entry.kind === "changed" && (await tryGit(root)`check-ignore -q --no-index -- ${entry.path}`).ok;
    if (!ignored) result.withheld.push(objection);
  }
  return result;
}

function objectionTo(root: string, { path, isNew }: Entry): Objection | undefined {
  const stat = statOf(join(root, path));
  if (stat?.isSymbolicLink()) return reasonToWithholdLink(path, readlinkSync(join(root, path)));
  return stat && isNew ? reasonToWithhold(path, stat.size) : undefined;
}

export function withConflictMarkers(root: string, paths: string[]): string[] {
  return paths.filter((path) => /^(?:<{7}|>{7}) /m.test(readIfExists(join(root, path)) ?? ""));
}

/** What `git add` would hash without complaint, although the hash would not stand for the files. */
function unhashableState(work: OpenPlan, entries: Entry[]): WorkingTree["unhashable"] {
  const { root } = work;
  const conflicts = withConflictMarkers(
    root,
    entries.filter(({ kind }) => kind === "unmerged").map(({ path }) => path),
  );
  if (conflicts.length > 0) {
    return { why: `conflicts are unresolved in ${listed(conflicts)}; edit those files`, command: "dev-loop status" };
  }
  const modules = readIfExists(join(root, ".gitmodules")) ?? "";
  const nested = entries.find(
    ({ path, isNew, submodule }) => path.endsWith("/") || (isNew && submodule[0] === "S" && !modules.includes(path)),
  );
  if (nested) {
    const why = `${nested.path} is a git repository of its own, whose files cannot be committed here; move it, or ignore it`;
    const unstage = command("git", "-C", root, "rm", "-qf", "--cached", "--ignore-unmatch", "--", nested.path);
    return {
      why,
      command: `${unstage} && ${command("printf", "\\n%s\\n", excludePattern(nested.path))} >> ${quote(excludeFile(work))}`,
    };
  }
  const dirty = entries.find(({ submodule }) => /^S.(?:M|.U)/.test(submodule));
  if (!dirty) return undefined;
  const why = `submodule ${dirty.path} has uncommitted changes, which no commit here can hold; commit or undo them there`;
  return { why, command: command("git", "-C", join(root, dirty.path), "status") };
}
