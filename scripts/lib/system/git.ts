// Runs git from a template: git(root)`log -1 ${ref}`. The variants differ in what they make of git's answer.
// After them come the questions about commits, trees and the index that several features ask.
import { type CommandOptions, type CommandResult, run, type Template } from "./command.ts";
import { CliError, EXIT } from "./rules/cli_error.ts";
import { command } from "./rules/text.ts";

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

export async function unmergedPaths(cwd: string): Promise<string[]> {
  const entries = await gitList(cwd)`ls-files --unmerged -z`;
  return [...new Set(entries.map((entry) => entry.slice(entry.indexOf("\t") + 1)))];
}

/** The paths that git ignores, of those that it does not track. They need not exist. */
export async function ignoredAmong(cwd: string, paths: string[]): Promise<string[]> {
  const { stdout } = await tryGit(cwd, { input: paths.join("\0") })`check-ignore -z --stdin`;
  return stdout.split("\0").filter(Boolean);
}
