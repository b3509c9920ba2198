// Finds the labelled fields among a step's lines, however people type the labels: bold or not, bulleted or not.
import { oneLine } from "../../system/rules/text.ts";
import type { PlanLine } from "./lines.ts";
import { isPlainlyCommand } from "./plain_command.ts";

type Kind = "goal" | "check" | "depends" | "mayDepend" | "files";

const FILES =
  /^(?:(?:affected|changed|critical|key|modified|new|relevant|target) )?files?(?: (?:to \w+(?:(?:\/| or | and )\w+)?|affected|changed|involved|modified|touched))?$|^想定変更ファイル$/;

const LABELS: [Kind, RegExp][] = [
  ["goal", /^(?:goals?|objective|ゴール|目的|目標)$/],
  ["check", /^checks?(?: commands?)?$/],
  ["depends", /^(?:depend(?:s|ent)?(?:[ _-]?(?:up)?on)?|dependenc(?:y|ies)|deps)(?: steps?| tasks?)?$/],
  ["depends", /^(?:blocked (?:by|on)|依存(?:関係)?)(?: steps?| tasks?)?$/],
  // These also introduce prose, so they count only where they name steps.
  ["mayDepend", /^(?:requires|needs|(?:comes )?after|follows|builds on|blockers?|prerequisites?|前提)$/],
  ["files", FILES],
];

const LIST_MARKS = /^(?:[-*+•–>|]\s+|\d{1,3}[.)]\s+|#{1,6}\s+){0,3}/;

/** Each gives the label and what follows it. */
const LABEL_FORMS = [
  /^([*_]{1,2}[^*:：]{1,30}[:：]\s?[*_]{1,2})(.*)$/su, // **Goal:** text
  /^([^:：|]{1,34})[:：|](.*)$/su, // Goal: text, or a table's row
  /^(\*\*[^*]{1,30}\*\*|[a-z ]{4,14}(?=\s[-–—]\s))(?:\s*[-–—]\s)?(.*)$/isu, // **Goal** text, or Goal - text
];

export interface Field {
  kind: Kind;
  line: PlanLine;
  /** What follows the label on its line. */
  value: string;
  /** The lines that continue it. */
  below: PlanLine[];
  /** For a table of files: the column that holds them. */
  column?: number;
}

export function readFields(lines: PlanLine[]): Field[] {
  const fields: Field[] = [];
  let open: Field | undefined;
  for (const [index, line] of lines.entries()) {
    if (line.text.trim() === "") continue;
    const isHeader = isTableHeader(lines, index);
    const field = isHeader ? fileColumnOf(line) : fieldAt(line);
    if (field) fields.push(field);
    if (field || isHeader) open = field;
    else if (open && continues(open, line)) open.below.push(line);
    else open = undefined;
  }
  return fields;
}

/** The field that the line opens, if it starts with one of our labels. A criterion's checkbox opens none. */
export function fieldAt(line: PlanLine): Field | undefined {
  if (line.code) return undefined;
  const text = line.text.trim().replace(LIST_MARKS, "");
  const match = LABEL_FORMS.map((form) => form.exec(text)).find(Boolean);
  const [, label = "", rest = ""] = match ?? ["", line.text.startsWith("#") ? text : ""];
  const kind = kindOf(label);
  const value = isTableRow(line) ? rest.replace(/\|$/, "") : rest;
  if (kind) return { kind, line, value: value.trim(), below: [] };
  const [, sentence] = /^depends on (.+)/i.exec(text) ?? [];
  return sentence === undefined ? undefined : { kind: "mayDepend", line, value: sentence, below: [] };
}

function kindOf(label: string): Kind | undefined {
  if (label === "" || label.length > 200) return undefined;
  const name = oneLine(label.replace(/^[*_]+|\(.*\)|[*:：]|_+\s*$/g, "")).toLowerCase();
  return LABELS.find(([, pattern]) => pattern.test(name))?.[0];
}

export function isTableRow({ text }: PlanLine): boolean {
  return text.trimStart().startsWith("|");
}

export function cellsOf({ text }: PlanLine): string[] {
  const inner = text.trim().replace(/^\||\|$/g, "");
  return inner.split(/(?<!\\)\|/).map((cell) => cell.trim());
}

/** `| Check | Result |` names columns. A table of labels and values has a field in its first row too: `| Check | make |`. */
function isTableHeader(lines: PlanLine[], index: number): boolean {
  const [line, below] = lines.slice(index, index + 2);
  if (!line?.text.includes("|") || line.code || !below?.text.includes("|")) return false;
  if (!cellsOf(below).every((cell) => /^:?-+:?$/.test(cell))) return false;
  const [, value = "", ...more] = cellsOf(line);
  if (more.length > 0) return true;
  const hasLabelledRows = lines.slice(index + 2, index + 5).some((row) => isTableRow(row) && fieldAt(row));
  const isColumnTitle = /^[*_]*\p{L}+(?: \p{L}+)?[*_?]*$/u.test(value) && !isPlainlyCommand(value);
  return isColumnTitle && !hasLabelledRows;
}

function fileColumnOf(header: PlanLine): Field | undefined {
  const column = cellsOf(header).findIndex(
    (cell) => kindOf(cell) === "files" || /^\W*(?:file )?paths?\W*$/i.test(cell),
  );
  return column < 0 ? undefined : { kind: "files", line: header, value: "", below: [], column };
}

function continues(field: Field, line: PlanLine): boolean {
  const { kind, value, below } = field;
  const { text } = line;
  if (line.code) return value === "" && (kind !== "files" || below.at(-1)?.code !== false);
  if (field.column !== undefined) return text.includes("|");
  if (isTableRow(field.line) && isTableRow(line)) return false;
  if (kind === "depends" && /^\s*(?:[-*+] +)?[*_`]*(?:and |step |task |#)?\d(?!\d*[.)] )/i.test(text)) return true;
  if (kind === "files" && isFileListItem(field, line)) return true;

  const adjoins = line.number === (below.at(-1) ?? field.line).number + 1;
  if (!adjoins && (value !== "" || below.length > 0)) return false;
  if (indentOf(line) > indentOf(field.line)) return true;
  const isAnotherLabel = /^\s*(?:[-*+] +)?(?:\*\*|__|#|---|<|[\p{L} ]{1,24}[:：])/u.test(text);
  const isWrappedGoal = kind === "goal" && !/^\s*[-*+] /.test(text);
  return !isAnotherLabel && (value === "" || isWrappedGoal);
}

/** Under `**Files:**` a list's items may have labels of their own, such as `- Modify: src/a.js`. */
function isFileListItem({ line: label, value }: Field, item: PlanLine): boolean {
  const bullet = /^\s*(?:[-*+]|\d+[.)]) +(?!\[[ xX]\])/;
  if (value !== "" || !bullet.test(item.text)) return false;
  const isBelowLabel = !bullet.test(label.text) || indentOf(item) > indentOf(label);
  const isAction = /^\W*(?:add|change|create|delete|edit|modify|new|remove|rename|tests?|update)\W*:/i.test(item.text);
  const hasLabel = /^\W*[\p{L} ]{1,24}[*_]*[:：]/u.test(item.text);
  return isAction || (isBelowLabel && !hasLabel);
}

function indentOf({ text }: PlanLine): number {
  return text.search(/\S/);
}

/** The field's value and the prose that continues it, without bullets. */
export function fieldText({ value, below }: Field): string {
  const prose = below.filter(({ code }) => !code).map(({ text }) => text.replace(/^\s*[-*+] /, ""));
  return [value, ...prose].join("\n").trim();
}
