// The command line of `run`.
import { RunSettings } from "../../../schema/settings.ts";
import { positive, required } from "../system/cli.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command } from "../system/rules/text.ts";

export const RUN_FLAGS = {
  "max-steps": { type: "string" },
  "max-minutes": { type: "string" },
  "max-usd": { type: "string" },
  "max-attempts": { type: "string" },
  "step-minutes": { type: "string" },
  "step-usd": { type: "string" },
  notify: { type: "string" },
} as const;

type Flags = Partial<Record<keyof typeof RUN_FLAGS, string>>;

export interface RunOptions {
  /** The limits that were given as flags, under their settings' names. */
  limits: RunSettings;
  notify?: string;
  /** What follows `--`. */
  claudeArguments: string[];
  json: boolean;
  /** This run once more. */
  retryCommand: string;
}

/** These would undo the budget, the event stream, the fresh process, the worktree, the hooks or the transcripts. */
const RESERVED = `--max-budget-usd --input-format --output-format --continue -c --resume -r --worktree -w --bare
  --safe-mode --no-session-persistence`.split(/\s+/);

export function readRunOptions(flags: Flags, positionals: string[]): RunOptions {
  const argv = process.argv.slice(2);
  const ours = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  const claudeArguments = argv.slice(ours.length + 1);
  if (positionals.length > claudeArguments.length) {
    throw new CliError(EXIT.usage, `Cannot run: unexpected argument "${positionals[0]}"`);
  }
  const reserved = claudeArguments.find((word) => RESERVED.includes(word.replace(/=.*/s, "")));
  if (reserved) throw new CliError(EXIT.usage, `Cannot pass ${reserved} to claude: a run depends on its own setting`);

  const again = command("dev-loop", "run", ...ours.filter((word) => word !== "--json"), ...argv.slice(ours.length));
  return {
    limits: limitsIn(flags),
    notify: flags.notify === undefined ? undefined : required("--notify CMD", flags.notify),
    claudeArguments,
    json: ours.includes("--json"),
    retryCommand: again.includes("\n") ? "dev-loop run" : again,
  };
}

function limitsIn(flags: Flags): RunSettings {
  const number = (name: keyof Flags, kind: "whole" | "decimal"): number | undefined => {
    const text = flags[name];
    return text === undefined ? undefined : positive(`--${name}`, text, kind);
  };
  return {
    maxSteps: number("max-steps", "whole"),
    maxMinutes: number("max-minutes", "decimal"),
    maxUsd: number("max-usd", "decimal"),
    maxAttempts: number("max-attempts", "whole"),
    stepMinutes: number("step-minutes", "decimal"),
    stepUsd: number("step-usd", "decimal"),
  };
}
