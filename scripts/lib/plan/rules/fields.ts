// Reads a step's labelled fields, however people type the labels: bold or not, bulleted or not, in any letter case.
import type { PlanStep } from "../../../../schema/plan.ts";
import { oneLine } from "../../system/rules/text.ts";
import { readDependencies } from "./dependencies.ts";
import type { StepSection } from "./outline.ts";
import { type PlanLine, problem } from "./problem.ts";

const LABELS = {
  goal: /^(?:goals?|objective|ゴール|目的|目標)$/,
  check: /^checks?(?: commands?)?$/,
  depends:
    /^(?:depend(?:s|ent)?(?:[ _-]?(?:up)?on)?|dependenc(?:y|ies)|deps|blocked (?:by|on)|依存(?:関係)?)(?: steps?| tasks?)?$/,
  // These also introduce prose, so they count only where they name steps.
  mayDepend: /^(?:requires|needs|(?:comes )?after|follows|builds on|blockers?|prerequisites?|前提)$/,
  files: /^(?:files?|想定変更ファイル)$/,
};

interface Field {
  kind: keyof typeof LABELS;
  line: number;
  indent: number;
  /** What follows the label, then the lines that continue it. */
  value: string;
  below: PlanLine[];
}

export function readStep({ id, title, lines }: StepSection): PlanStep {
  const [heading, ...body] = lines;
  if (/depends on\W+(?:steps? |#)?\d/i.test(title)) throw misplacedDependency(heading);
  const fields = readFields(body);
  const of = (...kinds: Field["kind"][]): Field[] => fields.filter(({ kind }) => kinds.includes(kind));
  const [first, another] = of("goal");
  if (another) {
    throw problem(
      another.line,
      `step ${id} has a second Goal; if a step begins above it, give that a "### Step N" heading`,
    );
  }
  const goal = first && oneLine(textOf(first));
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

function readFields(lines: PlanLine[]): Field[] {
  const fields: Field[] = [];
  let open: Field | undefined;
  for (const line of lines.filter(({ text }) => text.trim() !== "")) {
    const field = line.code ? undefined : fieldAt(line);
    if (!line.code && /depends on[*_]*:/i.test((field?.value ?? line.text).replace(/`[^`]*`/g, ""))) {
      throw misplacedDependency(line);
    }
    if (field) fields.push((open = field));
    else if (open && continues(open, line)) open.below.push(line);
    else open = undefined;
  }
  return fields;
}

function continues({ kind, line: first, indent, value, below }: Field, { number, text, code }: PlanLine): boolean {
  if (code) return value === "";
  if (kind === "depends" && /^\s*(?:[-*+] +)?[*_`]*(?:and |step |task |#)?\d(?!\d*[.)] )/i.test(text)) return true;
  const adjoins = number === (below.at(-1)?.number ?? first) + 1;
  if (!adjoins && (value !== "" || below.length > 0)) return false;
  if (text.search(/\S/) > indent) return true;
  const isAnotherLabel = /^\s*(?:[-*+] +)?(?:\*\*|__|#|---|<|[\p{L} ]{1,24}[:：])/u.test(text);
  return !isAnotherLabel && (value === "" || (kind === "goal" && !/^\s*[-*+] /.test(text)));
}

/** The field that the line opens, if it starts with one of our labels. A criterion's checkbox opens none. */
export function fieldAt({ number, text }: PlanLine): Field | undefined {
  const line = text.trim().replace(/^(?:[-*+•–>|]\s+|\d{1,3}[.)]\s+|#{1,6}\s+){0,3}/, "");
  const [, label = "", rest = ""] =
    /^([*_]{1,2}[^*:：]{1,30}[:：]\s?[*_]{1,2})(.*)$/su.exec(line) ??
    /^([^:：|]{1,34})[:：|](.*)$/su.exec(line) ??
    /^(\*\*[^*]{1,30}\*\*|[a-z ]{4,14}(?=\s[-–—]\s))(?:\s*[-–—]\s)?(.*)$/isu.exec(line) ??
    (text.startsWith("#") ? ["", line] : []);
  const name = oneLine(label.replace(/^[*_]+|\(.*\)|[*:：]|_+\s*$/g, "")).toLowerCase();
  const kind = (Object.keys(LABELS) as Field["kind"][]).find((key) => LABELS[key].test(name));
  const place = { line: number, indent: text.search(/\S/), below: [] };
  if (kind) return { ...place, kind, value: (text.trim().startsWith("|") ? rest.replace(/\|$/, "") : rest).trim() };
  const [, sentence] = /^depends on (.+)/i.exec(line) ?? [];
  return sentence === undefined ? undefined : { ...place, kind: "mayDepend", value: sentence };
}

function textOf({ value, below }: Field): string {
  const prose = below.filter(({ code }) => !code).map(({ text }) => text.replace(/^\s*[-*+] /, ""));
  return [value, ...prose].join("\n").trim();
}

function readCheck(field: Field): string | null {
  const fenced = field.below.filter(({ code, text }) => code && !/^(?:```|~~~)/.test(text.trim()));
  if (fenced.length > 0) {
    const lines = fenced.map(({ text }) => text.trim());
    // Of several commands on several lines, only the last would decide.
    if (lines.slice(0, -1).every((line) => /(?:\\|&&|\|)$/.test(line))) return lines.join("\n");
    throw notOneCommand(field);
  }
  const text = textOf(field);
  if (/^(?:none|n\/a|なし|[-–—])?\.?$/i.test(text)) return null;
  const spans = [...text.matchAll(/(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)/gs)].map((span) => span[2] ?? "");
  if (spans.length === 1 || (spans.length === 0 && !/[`\n]/.test(text))) {
    return (spans[0] ?? text).replace(/\n */g, " ").trim();
  }
  throw notOneCommand(field);
}

function notOneCommand({ line }: Field): Error {
  return problem(
    line,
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

function misplacedDependency(line: PlanLine): Error {
  return problem(line.number, 'a dependency must stand on a line of its own, as "- **Depends on**: 1, 2"');
}
