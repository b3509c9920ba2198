// Commands that arrive with a clone are someone else's code. They are shown, and wait for `resume --trust`.
import type { Ledger } from "../../../schema/ledger.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { visible } from "../system/rules/text.ts";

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
