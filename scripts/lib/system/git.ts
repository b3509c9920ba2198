// Runs a short command, mostly git, from a template: git(root)`log -1 ${ref}`, run(folder)`gh pr view ${number}`.
// Each value becomes one word, and an array one word for each item, so other people's text never becomes shell syntax.
// The variants of `git` differ in what they make of its answer. After them come the questions that several features ask.
import { join } from "node:path";
import { $, type ProcessPromise } from "zx/core";
import { gitEnvironment } from "./environment.ts";
import { withTemporaryFolder } from "./files.ts";
import { endsInTime, type WaitLimit } from "./process.ts";
import { CliError, EXIT } from "./rules/cli_error.ts";
import { command, singleQuote } from "./rules/text.ts";
import { trace } from "./runtime.cjs";

export interface CommandOptions {
  input?: string;
  env?: NodeJS.ProcessEnv;
  /** Past it the command is ended, and fails with a last line of `stderr` that says so. */
  limit?: WaitLimit;
}

export interface CommandResult {
  /** The command line, as it ran. */
  line: string;
  ok: boolean;
  timedOut: boolean;
  bytes: Buffer;
  stdout: string;
  stderr: string;
}

type Word = string | number;
export type Template<T> = (text: TemplateStringsArray, ...values: (Word | readonly Word[])[]) => Promise<T>;

/** It never throws for a failed command. `program` goes before the template's first word. */
export function run(cwd: string, { input, env, limit }: CommandOptions = {}, program = ""): Template<CommandResult> {
  return async (text, ...values) => {
    // A long template may go on over several lines.
    const pieces = text.map((piece) => piece.replace(/\s*\n\s*/g, " "));
    const job = $({
      cwd,
      env: gitEnvironment(env),
      input: input || undefined,
      stdio: [input ? "pipe" : "ignore", "pipe", "pipe"],
      // Spelled out, because zx would take them from the user's ZX_ variables.
      shell: "sh",
      prefix: `exec ${program} `,
      postfix: "",
      quote: singleQuote,
      quiet: true,
      verbose: false,
      nothrow: true,
    })(Object.assign(pieces, { raw: pieces }), ...values);
    const line = `${program} ${job.cmd.trim()}`.trim();
    trace("run", `${line} (in ${cwd})`);

    // zx decodes chunk by chunk, which breaks a character that spans two.
    const chunks: Buffer[] = [];
    job.stdout.on("data", (chunk: Buffer) => chunks.push(chunk));
    job.child?.stdin?.on("error", () => {}); // A command may exit without reading; its stderr says why.
    const timedOut = limit !== undefined && !(await endsInTime(job, limit));
    if (timedOut) await end(job);

    const output = await job;
    const bytes = Buffer.concat(chunks);
    let stderr = output.cause instanceof Error ? output.cause.message : output.stderr;
    if (timedOut) stderr += `Gave up waiting for ${limit.waitingFor} after ${limit.seconds} s\n`;
    return { line, ok: output.ok && !timedOut, timedOut, bytes, stdout: bytes.toString(), stderr };
  };
}

/** The command shares our terminal, so that ssh or gpg can ask for a passphrase. It has no process group to end. */
async function end(job: ProcessPromise): Promise<void> {
  // zx finds the command's children with `ps`, which a small container may lack.
  await job.kill().catch(() => job.child?.kill());
  // A child that outlives it would hold these open.
  job.stdout.destroy();
  job.stderr.destroy();
}

/** The whole result, also of a failure. */
export function tryGit(cwd: string, options?: CommandOptions): Template<CommandResult> {
  return run(cwd, options, "git");
}

/** Git's stdout, untouched. Here and below, a failure stops the verb with git's own words. */
export function git(cwd: string, options?: CommandOptions): Template<string> {
  return reading(tryGit(cwd, options), ({ stdout }) => stdout);
}

export function gitLine(cwd: string, options?: CommandOptions): Template<string> {
  return reading(tryGit(cwd, options), ({ stdout }) => stdout.trimEnd());
}

/** The entries of a `-z` listing. */
export function gitList(cwd: string, options?: CommandOptions): Template<string[]> {
  return reading(tryGit(cwd, options), ({ stdout }) => stdout.split("\0").filter(Boolean));
}

export function gitBytes(cwd: string, options?: CommandOptions): Template<Buffer> {
  return reading(tryGit(cwd, options), ({ bytes }) => bytes);
}

function reading<T>(template: Template<CommandResult>, read: (result: CommandResult) => T): Template<T> {
  return async (text, ...values) => {
    const result = await template(text, ...values);
    if (!result.ok) throw gitFailure(result);
    return read(result);
  };
}

export function gitFailure({ line, stdout, stderr }: CommandResult): CliError {
  const subcommand = /^git (?:-c \S+ )*(\S+)/.exec(line)?.[1];
  const lock = /'(.+\.lock)': File exists/.exec(stderr)?.[1];
  if (!lock) {
    return new CliError(EXIT.person, `Cannot run git ${subcommand}: ${(stderr || stdout).trim()}`, "dev-loop status");
  }
  const message = `Cannot run git ${subcommand}: ${lock} exists. If no git command is running, a killed one left it`;
  return new CliError(EXIT.person, message, `${command("rm", "-f", lock)} && dev-loop status`);
}

/** `core.safecrlf` would make git refuse our own files, which have LF endings whatever `core.autocrlf` says. */
export const ADD = ["-c", "core.safecrlf=false", "add", "--sparse"];

/** Pathspecs for everything but these exact paths. */
export function except(paths: readonly string[]): string[] {
  return ["--", ".", ...paths.map((path) => `:(exclude,literal)${path}`)];
}

/** The commit that `name` stands for, if any. */
export async function commitOf(cwd: string, name: string): Promise<string | undefined> {
  const { ok, stdout } = await tryGit(cwd)`rev-parse -q --verify --end-of-options ${name}^{commit}`;
  return ok ? stdout.trim() : undefined;
}

export async function isAncestor(cwd: string, ancestor: string, of: string): Promise<boolean> {
  return (await tryGit(cwd)`merge-base --is-ancestor ${ancestor} ${of}`).ok;
}

export async function isPushed(cwd: string, commit: string): Promise<boolean> {
  return (await git(cwd)`for-each-ref --count=1 --contains ${commit} refs/remotes`) !== "";
}

/** The paths that differ between two trees or commits, leaving out `ignored`. */
export async function changedPaths(cwd: string, from: string, to: string, ignored: string[] = []): Promise<string[]> {
  const paths = await gitList(cwd)`diff-tree -r -z --name-only --ignore-submodules=none ${from} ${to}`;
  return paths.filter((path) => !ignored.includes(path));
}

export function deletedPaths(cwd: string, from: string, to: string): Promise<string[]> {
  return gitList(cwd)`diff-tree -r -z --name-only --diff-filter=D ${from} ${to}`;
}

export async function unmergedPaths(cwd: string): Promise<string[]> {
  const entries = await gitList(cwd)`ls-files --unmerged -z`;
  return [...new Set(entries.map((entry) => entry.slice(entry.indexOf("\t") + 1)))];
}

/** The paths that git ignores, of those that it does not track. They need not exist. */
export async function ignoredAmong(cwd: string, paths: string[]): Promise<string[]> {
  const { stdout } = await tryGit(cwd, { input: paths.join("\0") })`check-ignore -z --stdin`;
  return stdout.split("\0").filter(Boolean);
}

// Below: trees and commits that are made on the side, without touching the user's index or any branch.

/** `tree` as it is once `edit` has run git commands on a temporary index that holds it. `folder` is for their input. */
export async function withIndex(
  root: string,
  tree: string,
  edit: (index: CommandOptions, folder: string) => Promise<unknown>,
): Promise<string> {
  return withTemporaryFolder(async (folder) => {
    const index = { env: { GIT_INDEX_FILE: join(folder, "index") } };
    await git(root, index)`read-tree ${tree}`;
    await edit(index, folder);
    return gitLine(root, index)`write-tree`;
  });
}

/** A commit that never lands: it keeps or compares files. It has an author of its own, since in CI git may know of none. */
export function scratchCommit(root: string, tree: string, parents: string[], message = "scratch"): Promise<string> {
  return gitLine(root)`
    -c user.name=dev-loop -c user.email=dev-loop@invalid
    commit-tree --no-gpg-sign -m ${message} ${parents.flatMap((parent) => ["-p", parent])} ${tree}^{tree}`;
}
