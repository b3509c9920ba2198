// Reads the values of `--gate NAME=COMMAND`.
import { GateName } from "../../../../schema/settings.ts";
import { CliError, EXIT } from "../../system/rules/cli_error.ts";

export function gatesFromFlags(flags: string[] = []): Record<string, string> {
  const gates: Record<string, string> = {};
  for (const flag of flags) {
    const [, name = "", line = ""] = /^([^=]*)=(.*)$/s.exec(flag) ?? [];
    if (!GateName.safeParse(name).success || !line.trim() || Object.hasOwn(gates, name)) {
      const form = 'NAME=COMMAND with a name of its own, such as "test=npm test"';
      throw new CliError(EXIT.usage, `Cannot use --gate "${flag}": it must be ${form}`);
    }
    gates[name] = line;
  }
  return gates;
}
