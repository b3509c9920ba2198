// Finds the labelled fields among a step's lines, however people type the labels: bold or not, bulleted or not.
import { oneLine } from "../../system/rules/text.ts";
import { indentOf, isListItem, isTableRow, type PlanLine } from "./outline.ts";
import { isPlainlyCommand } from "./plain_command.ts";

type Kind = "goal" | "check" | "depends" | "mayDepend" | "files" | "mayChange" | "commit";

const FILES =
  /^(?:(?:affected|changed|critical|key|modified|new|relevant|target) )?files?(?: (?:to \w+(?:(?:\/| or | and )\w+)?|affected|changed|involved|modified|touched))?$|^想定変更ファイル$/;

/** The files whose names are plain words, and so look like a label in `Makefile: add a target`. */
export const FILE_AS_LABEL =
  /^[\s*_-]{0,20}((?:Brew|Container|Docker|Gem|Jenkins|[Jj]ust|Make|Pip|Proc|Rake|Vagrant)file|CHANGELOG|CODEOWNERS|LICENSE|README)[*_]{0,2}:[*_]{0,2}/;

const LABELS: [Kind, RegExp][] = [
  ["goal", /^(?:goals?|objective|ゴール|目的|目標)$/],
  ["check", /^checks?(?: commands?)?$/],
  ["depends", /^(?:depend(?:s|ent)?(?:[ _-]?(?:up)?on)?|dependenc(?:y|ies)|deps)(?: steps?| tasks?)?$/],
  ["depends", /^(?:blocked (?:by|on)|依存(?:関係)?)(?: steps?| tasks?)?$/],
  // These also introduce prose, so they count only where they name steps.
  ["mayDepend", /^(?:requires|needs|(?:comes )?after|follows|builds on|blockers?|prerequisites?|前提)$/],
  ["files", FILES],
  ["mayChange", /^may change$/],
  ["commit", /^commit$/],
];

const LIST_MARKS = /^(?:[-*+•–>|]\s+|\d{1,3}[.)]\s+|#{1,6}\s+){0,3}/;

/** Each gives the label and what follows it. */
const LABEL_FORMS = [
  /^([*_]{1,2}[^*:：]{1,30}[:：]\s?[*_]{1,2})(.*)$/su, // **Goal:** text
  /^([^:：|]{1,34})[:：|](.*)$/su, // Goal: text, or a table's row
  /^(\*\*[^*]{1,30}\*\*|[a-z ]{4,14}(?=\s[-–—]\s))(?:\s*[-–—]\s)?(.*)$/isu, // **Goal** text, or Goal - text
];

/** As in a list of scripts: "build: `tsc`". */
const NAMED_COMMAND = /^[^\p{L}]{0,20}\p{L}[\w :-]{0,30}[*_ ]{0,3}[:|–—-][*_ ]{0,4}`/u;
const ANNOUNCES_EXAMPLE = /\b(?:examples?|e\.g\.|like this|looks? like)[^.]{0,40}:[*_ ]*$/i;

export interface Field {
  kind: Kind;
  line: PlanLine;
  /** What follows the label on its line. */
  value: string;
  /** The lines that continue it. */
  below: PlanLine[];
  /** For a table of files: the column that holds them. */
  column?: number;
  /** The first line after it, unless that opens a field. */
  next?: PlanLine;
  /** It may as well be part of an example. */
  isDoubtful?: boolean;
}

export function readFields(lines: PlanLine[]): Field[] {
  const fields = openedFields(lines);
  const fieldOn = new Map(fields.map((field) => [field.line, field]));
  let open: Field | undefined;
  for (const [index, line] of lines.entries()) {
    if (line.text.trim() === "") continue;
    const field = fieldOn.get(line);
    if (field || isTableHeader(lines, index)) {
      open = field;
    } else if (open && continues(open, line)) {
      open.below.push(line);
    } else if (open) {
      open.next = line;
      open = undefined;
    }
  }
  return fields;
}

function openedFields(lines: PlanLine[]): Field[] {
  const filled = lines.filter((line) => !line.code && indentOf(line) >= 0);
  const code = indentedCode(filled);
  return lines.flatMap((line, index) => {
    const field = isTableHeader(lines, index) ? fileColumnOf(line) : fieldAt(line);
    const isKeyInCode = code.has(line) && /^[\s-]*[a-z][\w-]*:/.test(line.text);
    if (!field || isKeyInCode) return [];
    const near = lines
      .slice(Math.max(0, index - 20), index + 20)
      .filter((other) => !other.code && indentOf(other) >= 0);
    const role = field.kind === "check" ? roleOfCheck(line, near, code.has(line)) : "field";
    return role === "example" ? [] : [{ ...field, isDoubtful: role === "doubtful" }];
  });
}

/** Markdown's other kind of code block: deeply indented lines after a blank one. */
function indentedCode(filled: PlanLine[]): Set<PlanLine> {
  const code = new Set<PlanLine>();
  let parent: PlanLine | undefined;
  for (const [index, line] of filled.entries()) {
    const depth = parent && holdsLines(parent) ? indentOf(line) - indentOf(parent) : 0;
    const isDeep = depth > 0 && (depth >= (isListItem(parent!) ? 6 : 4) || line.text.startsWith("\t"));
    if (isDeep && (code.has(filled[index - 1]!) || line.number > parent!.number + 1)) code.add(line);
    else parent = line;
  }
  return code;
}

/** An indent below a heading or a tag such as `<details>` is only layout. */
function holdsLines({ depth, text }: PlanLine): boolean {
  return !depth && !text.trimStart().startsWith("<");
}

/** "check" is also a common name for a script, and plans quote other plans. The lines `near` it tell which this is. */
function roleOfCheck(line: PlanLine, near: PlanLine[], isCode: boolean): "field" | "example" | "doubtful" {
  const markOf = (other: PlanLine): string | undefined =>
    isListItem(other) ? "-" : /^[>|]/.exec(other.text.trim())?.[0];
  const isOutside = (other: PlanLine): boolean =>
    indentOf(other) < indentOf(line) || (indentOf(other) === indentOf(line) && markOf(other) !== markOf(line));
  const above = near.findLast((other) => other.number < line.number && isOutside(other));
  const below = near.find((other) => other.number > line.number && isOutside(other));
  const beside = near
    .slice(near.indexOf(above!) + 1, below && near.indexOf(below))
    .filter((other) => other !== line && indentOf(other) === indentOf(line));

  const isQuoted = isCode || markOf(line) === ">";
  const isNested = above !== undefined && holdsLines(above) && indentOf(above) < indentOf(line);
  const isSetOff = isQuoted || isNested || isTableRow(line);
  if (!isSetOff && !(isListItem(line) && above?.text.trimEnd().endsWith(":"))) return "field";
  const isUnderField = above !== undefined && fieldAt(above) !== undefined;
  if (isSetOff && !isUnderField && ANNOUNCES_EXAMPLE.test(above?.text ?? "")) return "doubtful";
  // `- goal: a` with `check: b` below it, as in YAML, is two fields side by side too.
  if (beside.some((other) => (fieldAt(other)?.kind ?? "check") !== "check")) return "field";
  if (isUnderField && isNested && !isQuoted && !markOf(line)) return "field";

  const signsOfScript = [/^\P{L}*\p{Ll}/u.test(line.text), beside.some(({ text }) => NAMED_COMMAND.test(text))];
  if (signsOfScript.every(Boolean)) return "example";
  return isQuoted || (isSetOff && signsOfScript.some(Boolean)) ? "doubtful" : "field";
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
  const listsFiles = kind === "files" || kind === "mayChange";
  if (line.code) return value === "" && (!listsFiles || below.at(-1)?.code !== false);
  if (field.column !== undefined) return text.includes("|");
  if (isTableRow(field.line) && isTableRow(line)) return false;
  if (kind === "depends" && /^\s*(?:[-*+] +)?[*_`]*(?:and |step |task |#)?\d(?!\d*[.)] )/i.test(text)) return true;
  if (listsFiles && isFileListItem(field, line)) return true;

  if (!adjoins(field, line) && (value !== "" || below.length > 0)) return false;
  if (indentOf(line) > indentOf(field.line)) return true;
  const isWrappedList = listsFiles && (below.at(-1)?.text ?? value).trimEnd().endsWith(",");
  const isAnotherLabel = /^\s*(?:[-*+] +)?(?:\*\*|__|#|---|<|[\p{L} ]{1,24}[:：])/u.test(text);
  const isWrappedGoal = kind === "goal" && !/^\s*[-*+] /.test(text);
  return !isAnotherLabel && (value === "" || isWrappedGoal || isWrappedList);
}

export function adjoins(field: Field, line: PlanLine): boolean {
  return line.number === (field.below.at(-1) ?? field.line).number + 1;
}

/** Under `**Files:**` a list's items may have labels of their own, such as `- Modify: src/a.js`. */
function isFileListItem({ line: label, value }: Field, item: PlanLine): boolean {
  const bullet = /^\s*(?:[-*+]|\d+[.)]) +(?!\[[ xX]\])/;
  if (value !== "" || !bullet.test(item.text)) return false;
  const isBelowLabel = !bullet.test(label.text) || indentOf(item) > indentOf(label);
  const start = oneLine(item.text).slice(0, 200);
  const isAction = /^\W*(?:add|change|create|delete|edit|modify|new|remove|rename|tests?|update)\W*:/i.test(start);
  const hasLabel = /^\W*[\p{L} ]{1,24}[*_]*[:：]/u.test(start) && !FILE_AS_LABEL.test(start);
  const labelsPath = /^\W*[\p{L} /]{1,24}[*_]*[:：][*_ ]*`?[\w@-]*[./][\w[(*]/u.test(start);
  return isAction || (isBelowLabel && (!hasLabel || labelsPath));
}

/** The field's value and the prose that continues it, without bullets. */
export function fieldText({ value, below }: Field): string {
  const prose = below.filter(({ code }) => !code).map(({ text }) => text.replace(/^\s*[-*+] /, ""));
  return [value, ...prose].join("\n").trim();
}
