// A plan's commands. Those that arrive with a clone are someone else's code until `resume --trust`.
import type { Ledger } from "../../../schema/ledger.ts";
import type { PlanStep } from "../../../schema/plan.ts";
import type { Settings } from "../../../schema/settings.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { visible } from "../system/rules/text.ts";
import { secretsIn } from "../system/secrets.ts";

type WithCommands = Settings & { steps: PlanStep[] };

/** All that trusting the plan accepts, by name: what it would run, and what it would allow. */
function commandsOf(ledger: WithCommands): Record<string, string> {
  const commands: Record<string, string> = {};
  const add = (name: string, line: string | null | undefined): void => {
    if (line) commands[name] = line;
  };
  add("setup", ledger.setup);
  for (const [name, line] of Object.entries(ledger.gateCommands)) add(`gate ${name}`, line);
  for (const [name, { quick, fix }] of Object.entries(ledger.gateOptions)) {
    add(`gate ${name}, quick form`, quick);
    add(`gate ${name}, fix`, fix);
  }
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

/** The plan file is committed, and a masked command would not run in a clone. Those of `running` are not asked again. */
export async function refuseSecretsInCommands(plan: WithCommands, running?: Ledger): Promise<void> {
  const accepted = running ? commandsOf(running) : {};
  for (const [name, line] of Object.entries(commandsOf(plan))) {
    if (line === accepted[name] || (await secretsIn(line)).length === 0) continue;
    const why = `Cannot keep the command of ${name}: it seems to hold a secret, and the plan file is committed`;
    throw new CliError(EXIT.usage, `${why}. Put the secret in an environment variable, and write $NAME in its place.`);
  }
}
