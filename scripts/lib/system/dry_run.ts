// Before Claude Code asks the user about a person's decision, the hook runs that very command as a dry run. So the
// question comes from the verb's own reading of its flags. The plan is then opened for looking only, `update` changes
// the ledger in memory, and the verb ends at `ifDryRun`, which must come before anything else that it changes.
import { done } from "./cli.ts";
import { isDryRun } from "./environment.ts";

/** In a dry run, ends the verb with the lines that say what it would do. */
export async function ifDryRun(describe: () => string[] | Promise<string[]>): Promise<void> {
  if (!isDryRun()) return;
  done(null, { changes: await describe() });
  await new Promise(() => process.stdout.write("", () => process.exit()));
}

/** A heading over its items, or nothing without items. */
export function section(heading: string, items: string[], most = Infinity): string[] {
  const rest = items.length > most ? [`…and ${items.length - most} more`] : [];
  const lines = [...items.slice(0, most), ...rest].map((item) => `  ${item}`);
  return items.length > 0 ? [`${heading}:`, ...lines] : [];
}
