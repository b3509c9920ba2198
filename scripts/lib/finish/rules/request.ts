// What a call of `finish` asks for.
import { CliError, EXIT } from "../../system/rules/cli_error.ts";
import { command } from "../../system/rules/text.ts";

export type Choice = "merge" | "pr" | "keep" | "discard";

interface FinishFlags {
  squash?: boolean;
  "no-plan"?: boolean;
  draft?: boolean;
}

export interface FinishRequest {
  /** Without one, `finish` only gets the plan ready. */
  choice: Choice | undefined;
  squash: boolean;
  withoutPlan: boolean;
  draft: boolean;
  /** The command that asks the same again. */
  retryCommand: string;
}

const CHOICES_OF_FLAG = [
  ["squash", ["merge", "pr"]],
  ["no-plan", ["merge", "pr"]],
  ["draft", ["pr"]],
] as const;

export function finishRequestOf(choice: Choice | undefined, flags: FinishFlags): FinishRequest {
  const words: string[] = choice ? [choice] : [];
  for (const [flag, choices] of CHOICES_OF_FLAG) {
    if (!flags[flag]) continue;
    if (!choices.some((fitting) => fitting === choice)) {
      throw new CliError(EXIT.usage, `Cannot run finish: --${flag} goes with ${choices.join(" or ")}`);
    }
    words.push(`--${flag}`);
  }
  return {
    choice,
    squash: flags.squash ?? false,
    withoutPlan: flags["no-plan"] ?? false,
    draft: flags.draft ?? false,
    retryCommand: command("dev-loop", "finish", ...words),
  };
}
