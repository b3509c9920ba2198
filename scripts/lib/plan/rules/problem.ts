// How a plan or a settings file is refused: with every problem at once, each with its line, cause and fix.
import { CliError, EXIT } from "../../system/rules/cli_error.ts";
import { clip, oneLine } from "../../system/rules/text.ts";

export const MAX_PLAN_BYTES = 2_000_000;
export const MAX_STEPS = 2000;
const MAX_PROBLEMS_SHOWN = 30;

export interface Problem {
  line: number;
  cause: string;
  /** Version 0.1.0 let this pass, so a stored plan may have it. Only new input is refused for it. */
  newInputOnly?: true;
}

export function unreadable(what: string, found: Problem[], next?: string): CliError {
  const problems = found.map(({ line, cause }) => ({ line, cause })).toSorted((a, b) => a.line - b.line);
  const lines = problems.slice(0, MAX_PROBLEMS_SHOWN).map(({ line, cause }) => `line ${line}: ${cause}`);
  if (problems.length > lines.length) lines.push(`and ${problems.length - lines.length} more`);
  const why = problems.length === 1 ? lines : [`it has ${problems.length} problems`, ...lines];
  const fields = { line: problems[0]?.line, problems };
  return new CliError(EXIT.usage, `Cannot read ${what}: ${why.join("\n  ")}`, next, fields);
}

export function problem(line: number, cause: string): CliError {
  return unreadable("the plan", [{ line, cause }]);
}

/** The user's own words, short enough for a message. */
export function quoted(text: string): string {
  return `"${clip(oneLine(text), 100)}"`;
}

/** Word processors and web pages swap these in. The command still looks right, but the shell takes them for letters. */
export function pastedCharacterIn(command: string): string | undefined {
  const unquoted = command.replace(/"[^"]*"|'[^']*'/g, "x");
  if (unquoted.includes("\u00a0")) return "has a no-break space; use plain spaces";
  return /(?:^|[\s=])[“‘]/.test(unquoted) ? "has curly quotes; use straight ones" : undefined;
}
