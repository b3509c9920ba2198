// Whatever removes or overwrites a user's file, worktree or ref goes through `worktree/safekeeping/`.
// A new call anywhere else fails here: use the door or, if it touches only what dev-loop made, add a row that says so.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "../../support/harness.ts";
import { ROOT } from "../../support/sandbox.ts";

const DOOR = "scripts/lib/worktree/safekeeping/";

/** Each file's destructive calls, and why they need no door. */
const OUTSIDE_THE_DOOR = {
  "scripts/doctor.ts": [["rmSync"], "its own scratch repository"],
  "scripts/install.ts": [["rmSync"], "the command that `install` made"],
  "branch/commit_plan.ts": [["git update-ref"], "it moves HEAD forward"],
  "finish/land.ts": [["git merge"], "a fast-forward that git refuses over edits and ignored files"],
  "branch/merge_in.ts": [["git merge"], "after `keepFilesInTheWay`"],
  "branch/remote_branch.ts": [["git merge"], "after `keepFilesInTheWay`"],
  "gates/clean/installation.ts": [["rmSync"], "in the clean checkout"],
  "gates/clean/location.ts": [["rmSync"], "the clean checkout"],
  "gates/clean/place_tree.ts": [["git read-tree -u", "rmSync"], "in the clean checkout"],
  "gates/clean/checkout.ts": [["git restore", "git rm", "rmSync"], "in the clean checkout"],
  "gates/run_command.ts": [["rmSync"], "old logs"],
  "gates/probes/test_runs.ts": [["git restore", "git read-tree -u"], "in the clean checkout"],
  "init/start_plan.ts": [["renameSync", "rmSync"], "a failed `init` takes back what it has written or archived"],
  "step/message_hook.ts": [["rmSync"], "a trial commit message"],
  "scripts/one_off.ts": [["rmSync"], "our own record of the setup"],
  "step/end_one_off.ts": [["rmSync"], "our own files, and folders that hold none"],
  "init/warnings.ts": [["rmSync"], "a trial commit message"],
  "ledger/store.ts": [["renameSync", "rmSync"], "a ledger whose backup is archived, and what a killed writer left"],
  "plan/inputs.ts": [["rmSync"], "a draft that has become the plan file"],
  "scripts/resume.ts": [["git switch"], "after `keepFilesInTheWay` and `keepCommit`"],
  "step/park.ts": [["git cherry-pick"], "after `keepFilesAt`"],
  "system/compiled.cjs": [["renameSync"], "the cache of compiled hooks"],
  "system/files.ts": [["renameSync", "rmSync"], "a move to a path that is free"],
  "system/cli.ts": [["rmSync"], "our own saved output"],
  "system/cli_launch.cjs": [["renameSync", "rmSync"], "the plugin's own packages"],
  "system/shell_folder.ts": [["renameSync"], "it moves a folder aside and back"],
  "system/shell_folder_list.cjs": [["rmSync"], "its own list, and folders that hold no file"],
  "worktree/during_gates.ts": [
    ["git reset", "git rm", "renameSync", "rmSync"],
    "it puts back our files and the saved index",
  ],
};

const FILE_CALL =
  /\b(rmSync|unlinkSync|renameSync|moveSync|removeSync|truncateSync|fs\.(?:rm|remove|move|unlink|rename))\((\w*)/g;
/** The text of a template that is handed to git, as in git(root)`reset --hard`. */
const GIT_TEMPLATE = /[gG]it\w*\([^`;]*\)`([^`]*)`/g;
const GIT_COMMANDS = {
  "git branch -D": /\bbranch (?:\S+ )*-[dDfM]\b/,
  "git read-tree -u": /\bread-tree .*-u\b/,
  "git submodule deinit": /\bsubmodule deinit\b/,
  "git worktree remove": /\bworktree (?:remove|prune|repair|move)\b/,
};
const GIT_VERB = /(?:^|\s)(checkout|cherry-pick|clean|merge|rebase|reset|restore|rm|stash|switch|update-ref)(?=\s|$)/;

/** Removing a temporary folder that the same file has made does not count. */
function destructiveCallsIn(source) {
  const calls = new Set();
  for (const [, call, target] of source.matchAll(FILE_CALL)) {
    if (!source.includes(`const ${target} = mkdtempSync(`)) calls.add(call);
  }
  for (const [, line] of source.matchAll(GIT_TEMPLATE)) {
    const verb = GIT_VERB.exec(line)?.[1];
    if (verb) calls.add(`git ${verb}`);
    for (const [name, pattern] of Object.entries(GIT_COMMANDS)) {
      if (pattern.test(line)) calls.add(name);
    }
  }
  return [...calls];
}

test("nothing outside the door removes or overwrites, but for what is listed with its reason", () => {
  const sources = ["scripts", "hooks"]
    .flatMap((folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((path) => join(folder, path)))
    .filter((path) => /\.(?:ts|cjs)$/.test(path) && !path.startsWith(DOOR));
  const unlisted = sources.flatMap((path) => {
    const [allowed = []] = OUTSIDE_THE_DOOR[path.replace("scripts/lib/", "")] ?? [];
    const calls = destructiveCallsIn(readFileSync(join(ROOT, path), "utf8"));
    return calls.filter((call) => !allowed.includes(call)).map((call) => `${path}: ${call}`);
  });
  assert.deepEqual(unlisted, []);
});

test("the search sees each way round the door", () => {
  const ways = {
    "rmSync(join(root, path));": "rmSync",
    "await git(root)`reset -q --hard ${commit}`;": "git reset",
    "await tryGit(root, { input })`\n  -c a=b restore --worktree -- .`;": "git restore",
    "await git(root)`worktree remove --force ${folder}`;": "git worktree remove",
    "await git(root)`branch -D ${name}`;": "git branch -D",
    "await git(root)`update-ref -d ${ref}`;": "git update-ref",
  };
  for (const [source, call] of Object.entries(ways)) assert.deepEqual(destructiveCallsIn(source), [call], source);
});
