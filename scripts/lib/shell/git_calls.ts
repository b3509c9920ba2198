// Finds the calls that would add a commit to a checked-out branch.
import { basename, dirname } from "node:path";
import {
  type Args,
  type Call,
  hasFlag,
  known,
  pathFrom,
  programName,
  quoted,
  splitArgs,
  splitLeadingFlags,
  UNKNOWN,
  valuesOf,
} from "./args.ts";
import { readShell } from "./read.ts";

export interface CommitCall {
  /** A folder of the checkout whose branch moves. */
  dir: string | undefined;
  /** A `git commit` of the whole index, with the repository's hooks and signing left on. */
  plain: boolean;
  message: string | undefined;
}

const GLOBAL_VALUED = "-C -c --git-dir --work-tree --namespace --config-env";
const MERGE_VALUED = "-s --strategy -X --strategy-option -S?";
const PICK = { valued: "-m --mainline --strategy -X --strategy-option -S?", harmless: "-n --no-commit" };

/** For each subcommand that commits: the flags that take a value, and those with which it does not commit. */
const COMMITTERS = new Map(
  Object.entries({
    commit: {
      valued: `-m --message -F --file -C --reuse-message -c --reedit-message -t --template -S? -u?
        --author --date --cleanup --trailer --fixup --squash --pathspec-from-file`,
      harmless: "--dry-run --short --porcelain --long -z --null",
    },
    merge: { valued: `${MERGE_VALUED} -m --message -F --file`, harmless: "--squash" },
    pull: { valued: MERGE_VALUED, harmless: "--dry-run --squash" },
    rebase: { valued: `${MERGE_VALUED} -x --exec --onto`, harmless: "--edit-todo --show-current-patch" },
    "cherry-pick": PICK,
    revert: PICK,
    am: { valued: "-S?", harmless: "--show-current-patch" },
  }),
);

const NOT_PLAIN = `-n --no-verify --amend --fixup --squash --no-gpg-sign -p --patch --interactive --pathspec-from-file`;
const BYPASS_CONFIG = /^(?:core\.hookspath|commit\.gpgsign)\b/i;
const BYPASS_ENV =
  /^(?:(?:HUSKY|LEFTHOOK)=(?:0|false|\0)$|(?:SKIP|HUSKY_SKIP_HOOKS|LEFTHOOK_EXCLUDE|GIT_INDEX_FILE)=.)/;

/** git ignores an alias that has a builtin's name, so these need no look-up. */
const BUILTINS = `add apply archive bisect blame branch cat-file check-ignore checkout cherry clean clone commit-graph
  commit-tree config describe diff diff-files diff-index diff-tree fetch for-each-ref format-patch fsck gc grep
  hash-object help init log ls-files ls-remote ls-tree merge-base merge-tree mv notes push range-diff read-tree reflog
  remote reset restore rev-list rev-parse rm shortlog show show-ref stash status submodule switch symbolic-ref tag
  update-index update-ref var version worktree write-tree`.split(/\s+/);
const MAX_ALIASES = 20;

export function commitCallsIn(
  calls: Call[],
  aliasOf: (name: string, dir: string | undefined) => string | undefined,
  home: string,
): CommitCall[] {
  let lookUps = 0;

  function commitsOf(call: Call): CommitCall[] {
    if (programName(call.argv[0]) !== "git") return [];
    const global = splitLeadingFlags(call.argv.slice(1), GLOBAL_VALUED);
    const [name, ...rest] = global.operands;
    if (!name || !known(name) || BUILTINS.includes(name) || hasFlag(global, "-h --help -v --version")) return [];
    const dir = checkoutOf(call, global);

    const committer = COMMITTERS.get(name);
    if (committer) {
      const args = splitArgs(rest, committer.valued);
      if (hasFlag(args, `-h --help --abort --quit ${committer.harmless}`)) return [];
      // Alone, `--no-commit` still moves the branch where it can fast-forward.
      if (hasFlag(args, "--no-commit") && hasFlag(args, "--no-ff")) return [];
      if (name !== "commit") return [{ dir, plain: false, message: undefined }];
      return [{ dir, plain: isPlain(call, global, args), message: messageOf(call, args) }];
    }

    if (++lookUps > MAX_ALIASES) return []; // Aliases may call each other for ever.
    const setting = `alias.${name}=`.toLowerCase();
    const inline = valuesOf(global, "-c").findLast((text) => text.toLowerCase().startsWith(setting));
    const alias = inline?.slice(setting.length) ?? aliasOf(name, dir);
    if (!alias) return [];
    if (!alias.startsWith("!")) {
      const words = readShell(`git ${alias}`, "/", home).calls.at(-1)?.argv.slice(1) ?? [];
      return commitsOf({ ...call, argv: [...call.argv.slice(0, -global.operands.length), ...words, ...rest] });
    }
    const script = ["sh", "-c", `${alias.slice(1)} "$@"`, name, ...rest].map(quoted).join(" ");
    const inner = readShell(`cd ${quoted(dir ?? UNKNOWN)}; ${script}`, "/", home).calls.flatMap(commitsOf);
    return inner.map((commit) => ({ ...commit, plain: commit.plain && keepsHooks(call, global) }));
  }

  return calls.flatMap(commitsOf);
}

/** HEAD lives in the git directory, so a work tree given without one changes the files, not the branch. */
function checkoutOf({ cwd, env }: Call, global: Args): string | undefined {
  const dir = valuesOf(global, "-C").reduce(pathFrom, cwd);
  const gitDir = valuesOf(global, "--git-dir").at(-1) ?? env.GIT_DIR;
  if (!gitDir) return dir;
  const workTree = valuesOf(global, "--work-tree").at(-1) ?? env.GIT_WORK_TREE;
  return pathFrom(dir, basename(gitDir) === ".git" ? dirname(gitDir) : (workTree ?? gitDir));
}

function isPlain(call: Call, global: Args, args: Args): boolean {
  // git accepts any unambiguous start of a long flag, such as `--amen`.
  const barred = args.flags.some(
    ({ name }) => !known(name) || NOT_PLAIN.split(" ").some((flag) => flag.startsWith(name)),
  );
  return !barred && args.operands.length === 0 && keepsHooks(call, global);
}

function keepsHooks({ env }: Call, global: Args): boolean {
  const settings = valuesOf(global, "-c --config-env").concat(Object.values(env)); // As in GIT_CONFIG_KEY_0.
  if (settings.some((text) => BYPASS_CONFIG.test(text))) return false;
  return !Object.entries(env).some(([name, value]) => BYPASS_ENV.test(`${name}=${value}`));
}

function messageOf({ input }: Call, args: Args): string | undefined {
  const paragraphs = valuesOf(args, "-m --message");
  if (paragraphs.length > 0) return known(paragraphs.join("\n\n"));
  return ["-", "/dev/stdin"].includes(valuesOf(args, "-F --file").at(-1) ?? "") ? known(input)?.trimEnd() : undefined;
}
