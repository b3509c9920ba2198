// `run` names its agent's step in the environment. That agent does one step, and decides nothing that is a person's.
import { CliError, EXIT } from "../system/rules/cli_error.ts";

export function unattendedStepId(): string | undefined {
  return process.env.DEV_LOOP_ONLY_STEP;
}

/** The hooks ask a person, but they do not see a verb that is called from inside a script. */
export function requirePerson(what: string): void {
  if (unattendedStepId() === undefined) return;
  const why = `Cannot ${what}: that is a person's decision, and this session is unattended. Block the step instead`;
  throw new CliError(EXIT.person, why, "dev-loop block --help");
}
