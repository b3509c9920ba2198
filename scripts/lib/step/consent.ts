// What waits for a person's word: a decision during an unattended run, and commands that arrive with a clone, which are
// someone else's code until `resume --trust`.
import type { Ledger } from "../../../schema/ledger.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { visible } from "../system/rules/text.ts";

/** `run` names its agent's step in the environment. That agent does one step, and decides nothing that is a person's. */
export function unattendedStepId(): string | undefined {
  return process.env.DEV_LOOP_ONLY_STEP;
}

/** The hooks ask a person, but they do not see a verb that is called from inside a script. */
export function requirePerson(what: string): void {
  if (unattendedStepId() === undefined) return;
  const why = `Cannot ${what}: that is a person's decision, and this session is unattended. Block the step instead`;
  throw new CliError(EXIT.person, why, "dev-loop block --help");
}

/** All that trusting the plan accepts, by name: what it would run, and what it would allow. */
function commandsOf(ledger: Ledger): Record<string, string> {
  const commands: Record<string, string> = {};
  const add = (name: string, line: string | null | undefined): void => {
    if (line) commands[name] = line;
  };
  add("setup", ledger.setup);
  for (const [name, line] of Object.entries(ledger.gateCommands)) add(`gate ${name}`, line);
  for (const [name, { quick }] of Object.entries(ledger.gateOptions)) add(`gate ${name}, quick form`, quick);
  for (const { id, check } of ledger.steps) add(`step ${id} check`, check);
  add("tools that an unattended run may use", ledger.run?.allowedTools?.join(", "));
  return commands;
}

/** `commandsOf`, as lines to show. */
export function commandLines(ledger: Ledger): string[] {
  return Object.entries(commandsOf(ledger)).map(([name, line]) => `${name}: ${visible(line)}`);
}

export function untrustedPlanError(ledger: Ledger, next: string): CliError {
  const why = "it came with the repository, and nothing runs until you trust its commands";
  const lines = commandLines(ledger).map((line) => `\n  ${line}`);
  const message = `Cannot take up plan ${ledger.slug} yet: ${why}:${lines.join("") || " (it has none)"}`;
  return new CliError(EXIT.person, message, next, { commands: commandsOf(ledger) });
}
