// Commands that arrive with a clone are someone else's code. They are shown, and wait for `resume --trust`.
import type { Ledger } from "../../../schema/ledger.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";

export function untrustedPlanError(ledger: Ledger, next: string): CliError {
  const commands = [
    ["setup", ledger.setup],
    ...Object.entries(ledger.gateCommands).map(([name, line]) => [`gate ${name}`, line]),
    ...Object.entries(ledger.gateOptions).map(([name, { quick }]) => [`gate ${name}, quick form`, quick]),
    ...ledger.steps.map(({ id, check }) => [`step ${id} check`, check]),
  ].filter(([, line]) => line);
  // Control characters are spelled out, since they could hide part of a command.
  const visible = (line: string): string =>
    line.replace(/[\p{Cc}\p{Cf}]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
  const lines = commands.map(([name, line]) => `\n  ${name}: ${visible(line ?? "")}`).join("");
  const why = `Cannot take up plan ${ledger.slug} yet: it came with the repository, and nothing runs until you trust its commands:`;
  return new CliError(EXIT.person, `${why}${lines || " (it has none)"}`, next, {
    commands: Object.fromEntries(commands),
  });
}
