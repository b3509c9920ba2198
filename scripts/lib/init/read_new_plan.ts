// Reads the plan that `init` is given. One in another tool's format is pointed to `import`.
import { type Draft, parseDraft, readDraftText } from "../plan/inputs.ts";
import { CliError } from "../system/rules/cli_error.ts";
import { command } from "../system/rules/text.ts";

export async function readNewPlan(file: string): Promise<Draft> {
  const text = await readDraftText(file);
  try {
    return parseDraft(text);
  } catch (error) {
    if (!(error instanceof CliError) || looksLikeOurs(text)) throw error;
    const advice =
      "If this plan is in another format, `dev-loop import` makes a draft of it, and /plan-init refines that.";
    const next = file === "-" ? "dev-loop import --help" : command("dev-loop", "import", file);
    throw new CliError(error.exit, `${error.message}\n${advice}`, next, error.fields);
  }
}

/** It has gates, or a step with a goal right below its heading. Importing such a plan would lose its commands. */
function looksLikeOurs(text: string): boolean {
  if (/^gates:/m.test(text)) return true;
  const lines = text.split("\n").filter((line) => line.trim() !== "");
  return lines.some((line, index) => /^#+ step \d+\s/i.test(line) && /^\W*goal\b/i.test(lines[index + 1] ?? ""));
}
