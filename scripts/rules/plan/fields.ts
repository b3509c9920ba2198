// Reads a step's labelled fields, however people type the labels: bold or not, bulleted or not, in any letter case.
import type { PlanStep } from "../../../schema/plan.ts";
import { oneLine } from "../text.ts";
import { readDependencies } from "./dependencies.ts";
import type { Section } from "./outline.ts";
import { type Line, problem } from "./problem.ts";

const LABELS = {
  goal: /^(?:goals?|objective|ゴール|目的|目標)$/,
  check: /^check(?: command)?$/,
  depends: /^(?:depends?(?:[ _-]?(?:up)?on)?|dependenc(?:y|ies)|dependent on|deps|blocked by|依存(?:関係)?)$/,
  // These also introduce prose, so they count only where they name steps.
  mayDepend: /^(?:requires|needs|after|prerequisites?|前提)$/,
  files: /^(?:files?|想定変更ファイル)$/,
};

interface Field {
  kind: keyof typeof LABELS;
  line: number;
  /** What follows the label, then the lines that continue it. */
  value: string;
  below: Line[];
}

export function readStep({ id, title, lines }: Section): PlanStep {
  const [heading, ...body] = lines;
  if (/depends on\W+(?:steps? |#)?\d/i.test(title)) throw misplacedDependency(heading);
  const fields = readFields(body);
  const of = (...kinds: Field["kind"][]): Field[] => fields.filter(({ kind }) => kinds.includes(kind));
  const goal = of("goal").map((field) => oneLine(textOf(field)))[0];
  if (!goal) throw problem(heading.number, `step ${id} has no goal; add "- **Goal**: <what is true afterwards>"`);
  const [check, second] = of("check");
  if (second) throw problem(second.line, `step ${id} has two Check lines; join the commands with &&`);
  const dependsOn = of("depends", "mayDepend").flatMap((field) =>
    readDependencies(textOf(field), field.line, field.kind === "depends"),
  );
  return {
    id,
    title,
    goal,
    dependsOn: [...new Set(dependsOn)],
    check: check ? readCheck(check) : null,
    files: of("files").flatMap((field) => readFiles(textOf(field))),
    text: lines
      .map(({ text }) => text)
      .join("\n")
      .trim(),
  };
}

function readFields(lines: Line[]): Field[] {
  const fields: Field[] = [];
  let open: { field: Field; indent: number } | undefined;
  for (const line of lines) {
    const indent = line.text.search(/\S/);
    const label = line.code ? undefined : labelOf(line.text);
    const kind = (Object.keys(LABELS) as Field["kind"][]).find((name) => label && LABELS[name].test(label.name));
    if (!line.code && /depends on[*_]*:/i.test(kind ? (label?.value ?? "") : line.text.replace(/`[^`]*`/g, ""))) {
      throw misplacedDependency(line);
    }
    // "Check: ..." as a criterion under another label is prose, unless it is a command in backticks.
    const criterion =
      kind === "check" && /^\s+[-*+] /.test(line.text) && indent > (lines.find(isText)?.text.search(/\S/) ?? 0);
    if (label && kind && !(criterion && !label.value.startsWith("`"))) {
      open = { field: { kind, line: line.number, value: label.value, below: [] }, indent };
      fields.push(open.field);
    } else if (open && indent >= 0 && continues(open.field, open.indent, line)) open.field.below.push(line);
    else if (open && (indent >= 0 || open.field.value || open.field.below.some((below) => !below.code)) && !line.code) {
      open = undefined;
    }
  }
  return fields;
}

function isText(line: Line): boolean {
  return line.text.trim() !== "";
}

function continues(field: Field, indent: number, line: Line): boolean {
  if (line.code) return field.value === "";
  if (line.text.search(/\S/) > indent) return true;
  if (/^\s*(?:[-*+] +)?(?:\*\*|__|#|---|<)|^\s*(?:[-*+] +)?[\p{L} ]{1,24}[:：]/u.test(line.text)) return false;
  return field.value === "" || (field.kind === "goal" && !/^\s*[-*+] /.test(line.text));
}

function labelOf(text: string): { name: string; value: string } | undefined {
  const line = text.trim().replace(/^(?:[-*+•–>|]\s+|\d{1,3}[.)]\s+|#{1,6}\s+|\[[ xX]\]\s+){0,3}/, "");
  const [, name, value = ""] =
    /^([*_]{1,2}[^*:：]{1,30}[:：]\s?[*_]{1,2})(.*)$/su.exec(line) ??
    /^([^:：|]{1,34})[:：|](.*)$/su.exec(line) ??
    /^(\*\*[^*]{1,30}\*\*|depends on\b|goal(?=\s[-–—]))(?:\s*[-–—]\s)?(.*)$/isu.exec(line) ??
    (text.startsWith("#") ? ["", line] : []);
  if (name === undefined) return undefined;
  const bare = oneLine(name.replace(/^[*_]+|[*:：]|_+\s*$/g, "")).toLowerCase();
  const [, prose] = /^depends on (.+)/.exec(bare) ?? [];
  if (prose) return { name: "depends on", value: `${prose} (${value})` };
  return { name: bare, value: (text.trim().startsWith("|") ? value.replace(/\|$/, "") : value).trim() };
}

function textOf({ value, below }: Field): string {
  const prose = below.filter(({ code }) => !code).map(({ text }) => text.replace(/^\s*[-*+] /, ""));
  return [value, ...prose].join("\n").trim();
}

function readCheck(field: Field): string | null {
  const fenced = field.below.filter(({ code, text }) => code && !/^(?:```|~~~)/.test(text.trim()));
  if (fenced.length > 0) {
    const lines = fenced.map(({ text }) => text.slice(Math.min(fenced[0]?.text.search(/\S/) ?? 0, text.search(/\S/))));
    return (lines.length > 1 ? ["set -e", ...lines] : lines).join("\n");
  }
  const text = textOf(field);
  if (/^(?:none|n\/a|なし|[-–—])?\.?$/i.test(text)) return null;
  const spans = [...text.matchAll(/(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)/gs)].map((span) => span[2] ?? "");
  if (spans.length === 1 || (spans.length === 0 && !/[`\n]/.test(text))) {
    return (spans[0] ?? text).replace(/\n */g, " ").trim();
  }
  throw problem(
    field.line,
    "Check must be one command in backticks; join commands with &&, and put prose under Verification",
  );
}

function readFiles(text: string): string[] {
  const spans = [...text.matchAll(/`([^`\n]+)`/g)].map((span) => span[1] ?? "");
  const names = spans.length > 0 ? spans : text.split(/[,;、\n]/);
  return names
    .map((name) => name.trim().replace(/^\.\/|:\d+(?:-\d+)?$/g, ""))
    .filter((name) => /\w/.test(name) && !/^none$/i.test(name));
}

function misplacedDependency(line: Line): Error {
  return problem(line.number, 'a dependency must stand on a line of its own, as "- **Depends on**: 1, 2"');
}
