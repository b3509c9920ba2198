// Why something cannot go on, and the command that leads out.
import { CliError, EXIT, type ExitCode } from "../../system/rules/cli_error.ts";

export interface Remedy {
  why: string;
  command: string;
  /** Files to edit first. With those, `command` may be the one that was just refused. */
  conflicts?: string[];
}

/** Refuses to do `what` until the remedy is applied. */
export function refusalUntil(what: string, remedy: Remedy, exit: ExitCode = EXIT.refused): CliError {
  const { why, command, conflicts } = remedy;
  return new CliError(exit, `Cannot ${what}: ${why}`, command, conflicts && { conflicts });
}
