// Runs git from a template: git(root)`log -1 ${ref}`. The variants differ in what they make of git's answer.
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
