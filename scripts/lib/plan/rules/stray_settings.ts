// Finds settings that were meant as a front matter but are not read as one, and so would have no effect.
import { SETTING_KEYS } from "../../ledger/rules/settings.ts";
import type { PlanLine } from "./lines.ts";
import type { Outline } from "./outline.ts";
import type { Problem } from "./problem.ts";

const SETTING = new RegExp(`^(?:${SETTING_KEYS.join("|")}):(?: |$)`);
const YAML_LINE = /^[\w-]+:(?: |$)|^\s+\S/;
const DASHES = /^(?:-{2,}|[–—]+-?)\s*$/;

export function straySettings({ background, sections }: Outline): Problem[] {
  const firstStep = sections[0]?.heading.number ?? 0;
  const lines = [...background, ...sections.flatMap(({ body }) => body)].filter(({ code }) => !code);
  const dashes = new Set(lines.filter(({ text }) => DASHES.test(text)).map(({ number }) => number));
  const isMeantAsFrontMatter = (run: PlanLine[]): boolean => {
    const start = run[0]!.number;
    if (start === 1 || dashes.has(start - 1)) return true;
    const listsGates = run.slice(0, -1).some(({ text }) => text.trimEnd() === "gates:");
    return start < firstStep && (listsGates || dashes.has(start + run.length));
  };
  return yamlRuns(lines).flatMap((run): Problem[] => {
    const setting = run.find(({ text }) => SETTING.test(text));
    if (!setting || !isMeantAsFrontMatter(run)) return [];
    const [key] = setting.text.split(":");
    const cause = `the setting "${key}" would be ignored; the front matter must be the first thing in the file, between two "---" lines`;
    return [{ line: setting.number, cause, newInputOnly: true }];
  });
}

function yamlRuns(lines: PlanLine[]): PlanLine[][] {
  const runs: PlanLine[][] = [];
  for (const line of lines.filter(({ text }) => YAML_LINE.test(text))) {
    const run = runs.at(-1);
    if (run?.at(-1)?.number === line.number - 1) run.push(line);
    else runs.push([line]);
  }
  return runs;
}
