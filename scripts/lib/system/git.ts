// Runs git, and other short commands, through zx. Arguments are always passed as words, never as shell text.
import { $ } from "zx/core";
import { CliError, EXIT } from "./rules/cli_error.ts";
import { command, quote } from "./rules/text.ts";

export interface CommandOptions {
  input?: string;
  env?: NodeJS.ProcessEnv;
}

export interface CommandResult {
  ok: boolean;
  bytes: Buffer;
  stdout: string;
  stderr: string;
}

/** Variables that would point git at another repository, or a git hook's tsx at our settings. */
const UNSET = { GIT_DIR: undefined, GIT_WORK_TREE: undefined, GIT_INDEX_FILE: undefined, TSX_TSCONFIG_PATH: undefined };

export async function run(cwd: string, argv: string[], { input, env }: CommandOptions = {}): Promise<CommandResult> {
  const job = $({
    cwd,
    env: { ...process.env, ...UNSET, GIT_TERMINAL_PROMPT: "0", GIT_OPTIONAL_LOCKS: "0", ...env },
    input: input || undefined,
    stdio: [input ? "pipe" : "ignore", "pipe", "pipe"],
    // Spelled out, because zx would take them from the user's ZX_ variables.
    shell: "sh",
    prefix: "exec ",
    postfix: "",
    quote,
    quiet: true,
    verbose: false,
    nothrow: true,
  })`${argv}`;
  // zx decodes chunk by chunk, which breaks a character that spans two.
  const chunks: Buffer[] = [];
  job.stdout.on("data", (chunk: Buffer) => chunks.push(chunk));
  job.child?.stdin?.on("error", () => {}); // A command may exit without reading; its stderr says why.
  const { ok, stderr, cause } = await job;
  const bytes = Buffer.concat(chunks);
  return { ok, bytes, stdout: bytes.toString(), stderr: cause instanceof Error ? cause.message : stderr };
}

export function tryGit(cwd: string, args: string[], options?: CommandOptions): Promise<CommandResult> {
  return run(cwd, ["git", ...args], options);
}

export async function gitBytes(cwd: string, args: string[], options?: CommandOptions): Promise<Buffer> {
  const ran = await tryGit(cwd, args, options);
  if (!ran.ok) throw gitFailure(args, ran.stderr);
  return ran.bytes;
}

/** git's stdout, untouched. A failure stops the verb with git's own words. */
export async function git(cwd: string, args: string[], options?: CommandOptions): Promise<string> {
  return (await gitBytes(cwd, args, options)).toString();
}

export async function gitLine(cwd: string, args: string[], options?: CommandOptions): Promise<string> {
  return (await git(cwd, args, options)).trimEnd();
}

/** The entries of a `-z` listing. */
export async function gitList(cwd: string, args: string[], options?: CommandOptions): Promise<string[]> {
  return (await git(cwd, args, options)).split("\0").filter(Boolean);
}

export function gitFailure(args: string[], stderr: string): CliError {
  const name = args[args[0] === "-c" ? 2 : 0];
  const lock = /'(.+\.lock)': File exists/.exec(stderr)?.[1];
  if (!lock) return new CliError(EXIT.person, `Cannot run git ${name}: ${stderr.trim()}`, "dev-loop status");
  const message = `Cannot run git ${name}: ${lock} exists. If no git command is running, a killed one left it`;
  return new CliError(EXIT.person, message, `${command("rm", "-f", lock)} && dev-loop status`);
}

/** The commit that `name` stands for, if any. */
export async function commitOf(cwd: string, name: string): Promise<string | undefined> {
  const { ok, stdout } = await tryGit(cwd, ["rev-parse", "-q", "--verify", "--end-of-options", `${name}^{commit}`]);
  return ok ? stdout.trim() : undefined;
}

export async function isAncestor(cwd: string, ancestor: string, of: string): Promise<boolean> {
  return (await tryGit(cwd, ["merge-base", "--is-ancestor", ancestor, of])).ok;
}

export async function isPushed(cwd: string, commit: string): Promise<boolean> {
  return (await git(cwd, ["for-each-ref", "--count=1", "--contains", commit, "refs/remotes"])) !== "";
}

/** `core.safecrlf` would make git refuse our own files, which have LF endings whatever `core.autocrlf` says. */
export const ADD = ["-c", "core.safecrlf=false", "add", "--sparse"];

/** Pathspecs for everything but these exact paths. */
export function except(paths: readonly string[]): string[] {
  return ["--", ".", ...paths.map((path) => `:(exclude,literal)${path}`)];
}

/** The paths that differ between two trees or commits, leaving out `ignored`. */
export async function changedPaths(cwd: string, from: string, to: string, ignored: string[] = []): Promise<string[]> {
  const paths = await gitList(cwd, ["diff-tree", "-r", "-z", "--name-only", "--ignore-submodules=none", from, to]);
  return paths.filter((path) => !ignored.includes(path));
}

export async function unmergedPaths(cwd: string): Promise<string[]> {
  const entries = await gitList(cwd, ["ls-files", "--unmerged", "-z"]);
  return [...new Set(entries.map((entry) => entry.slice(entry.indexOf("\t") + 1)))];
}

/** Sets exactly these paths as they are in `source`. `where` is `--worktree`, `--staged` or both. */
export async function restorePaths(cwd: string, source: string, paths: string[], ...where: string[]): Promise<void> {
  const args = ["restore", `--source=${source}`, ...where, "--pathspec-from-file=-", "--pathspec-file-nul"];
  if (paths.length > 0) await git(cwd, args, { input: paths.join("\0"), env: { GIT_LITERAL_PATHSPECS: "1" } });
}
