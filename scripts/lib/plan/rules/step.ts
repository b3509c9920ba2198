// Reads one step from its section of the plan.
import type { PlanStep } from "../../../../schema/plan.ts";
import { oneLine } from "../../system/rules/text.ts";
import { adjoins, cellsOf, type Field, fieldAt, fieldText, FILE_AS_LABEL, readFields } from "./fields.ts";
import {
  CODE_SPAN,
  indentOf,
  isListItem,
  isTableRow,
  markLines,
  type PlanLine,
  type StepSection,
  textOfLines,
} from "./outline.ts";
import { isPlainlyCommand, OUTCOME } from "./plain_command.ts";
import { MAX_STEPS, pastedCharacterIn, type Problem, quoted } from "./problem.ts";

export function readStep({ id, title, heading, body }: StepSection, problems: Problem[]): PlanStep {
  const fields = readFields(body);
  const [goal, ...otherGoals] = fields.filter(({ kind }) => kind === "goal");
  const [check, ...otherChecks] = fields.filter(({ kind }) => kind === "check");
  for (const { line } of otherGoals) {
    const cause = `step ${id} has a second Goal; if a step begins above it, give that a "### Step N" heading`;
    problems.push({ line: line.number, cause });
  }
  for (const { line } of otherChecks) {
    problems.push({ line: line.number, cause: `step ${id} has two Check lines; join the commands with &&` });
  }
  const commit = fields.find(({ kind, value }) => kind === "commit" && value !== "");
  const subject = commit && oneLine(fieldText(commit)).replace(/^`([^`]+)`$/, "$1");
  const pathsOf = (wanted: Field["kind"]): string[] => [
    ...new Set(fields.filter(({ kind }) => kind === wanted).flatMap(readFiles)),
  ];
  return {
    id,
    title,
    goal: (goal && oneLine(fieldText(goal))) || title,
    dependsOn: readDependencies(fields, problems),
    check: check ? readCheck(check, id, problems) : null,
    files: pathsOf("files"),
    mayChange: pathsOf("mayChange"),
    subject: subject && !NONE.test(subject.toLowerCase()) ? subject : undefined,
    text: textOfLines([heading, ...body]),
  };
}

export interface Criterion {
  /** The step's id and the place in its list, such as "3.1". */
  id: string;
  text: string;
}

const CRITERIA_LABEL = /^\P{L}*(?:(?:success |acceptance )?criteria|成功条件)[*_ ]*(?:[:：][*_ ]*(.*))?$/iu;

/**
 * The items under the step's "Success criteria", or else its goal. They are read from the text each time, so a step that
 * an earlier version stored has them too.
 */
export function criteriaOf({ id, goal, text }: PlanStep): Criterion[] {
  const [, ...lines] = markLines(text.split("\n"), 1).lines.filter((line) => !line.code && indentOf(line) >= 0);
  const start = lines.findIndex((line) => CRITERIA_LABEL.test(line.text.trimEnd()));
  const [label, ...below] = start < 0 ? [] : lines.slice(start);
  const items = label ? itemsUnder(label, below) : [];
  const stated = items.length > 0 ? items : [CRITERIA_LABEL.exec(label?.text ?? "")?.[1]?.trim() || goal];
  return stated.map((item, index) => ({ id: `${id}.${index + 1}`, text: oneLine(item.replace(/<!--.*?-->/g, "")) }));
}

/** Each with its wrapped and nested lines. Level with a label that is an item itself, only a checkbox belongs to it. */
function itemsUnder(label: PlanLine, below: PlanLine[]): string[] {
  const items: string[] = [];
  const indent = below[0] && indentOf(below[0]);
  for (const line of below) {
    const [marks = "", box] = /^\s*(?:[-*+]|\d+[.)]) +(\[[ xX]\] *)?/.exec(line.text) ?? [];
    const isUnderLabel = box || !isListItem(label) || indentOf(line) > indentOf(label);
    if (fieldAt(line)) break;
    if (indentOf(line) > indent!) items.push(`${items.pop()} ${line.text.slice(marks.length)}`);
    else if (marks && isUnderLabel && indentOf(line) === indent) items.push(line.text.slice(marks.length));
    else break;
  }
  return items;
}

const NONE = /^(?:none|nothing|no|no dependencies|n\/?a|nil|null|なし|無し|[-–—]+)?$/;
const FILLER = /steps?|tasks?|ステップ|\band\b|[#,;&+/、・と\s]/g;
const NAMES_A_STEP = /(?:\b(?:steps?|tasks?) ?|#)\d/;
const ID_OR_RANGE = /(\d+)(?: ?(?:[-–—~〜]|\.\.|to|through) ?(?:step |#)?(\d+))?/g;

/** What is not understood is refused, never dropped. */
function readDependencies(fields: Field[], problems: Problem[]): number[] {
  const ids: number[] = [];
  for (const field of fields.filter(({ kind }) => kind === "depends" || kind === "mayDepend")) {
    const text = oneLine(fieldText(field).normalize("NFKC")).toLowerCase();
    const named = idsIn(text);
    const isProse = field.kind === "mayDepend" && !NAMES_A_STEP.test(text);
    if (named) ids.push(...named);
    else if (!isProse) {
      const cause = `cannot tell which steps ${quoted(fieldText(field))} means; write ids such as "1, 2", or "none"`;
      problems.push({ line: field.line.number, cause });
    }
  }
  return [...new Set(ids)];
}

/** Undefined where the text holds anything but ids, the words between them, and remarks that name no step. */
function idsIn(text: string): number[] | undefined {
  const namesStep = (remark: string): boolean => NAMES_A_STEP.test(remark) || /[(, ]\d+[), ]/.test(remark);
  const list = text
    .replace(/\([^()]*\)/g, (remark) => (namesStep(remark) ? remark : ""))
    .replace(/[*_`[\]"]|[.。]$/g, "")
    .trim();
  if (NONE.test(list)) return [];
  if (list.replace(ID_OR_RANGE, "").replace(FILLER, "") !== "") return undefined;

  const ids: number[] = [];
  for (const [, from, to = from] of list.matchAll(ID_OR_RANGE)) {
    const length = Number(to) - Number(from) + 1;
    // Ranges may overlap, so a step can name more ids than there are steps.
    if (!(length >= 1 && ids.length + length <= 2 * MAX_STEPS)) return undefined;
    ids.push(...Array.from({ length }, (_, offset) => Number(from) + offset));
  }
  return ids.length > 0 ? ids : undefined;
}

/** Someone's words as a step's title or goal, where they can open no field and no step. */
export function asPlanLine(text: string): string {
  // The reader refuses what looks like a dependency in mid-line.
  return oneLine(text).replace(/(depends) (on(?:[*_]*:|\W+(?:steps? |#)?\d))/gi, "$1-$2");
}

const REMARK = /(?<=\s)\([^()]*\)|\s[-–—]\s.*|(?<=`):\s.*/g;
/** A remark runs to the end of its line, or to the next path that has a remark of its own. */
const NEXT_ENTRY =
  /<br ?\/?>|[,;] (?=`[^`\s]{0,200}[./][^`\s()]{0,200}`(?::| [-–—]) |[\w.-]{1,100}\/[\w./-]{1,200}(?::| [-–—]) )/i;

/** From a list as people write it: with verbs, remarks, links and line numbers. */
function readFiles({ value, below, column }: Field): string[] {
  const lines = below.map((line) => (column === undefined ? line.text : (cellsOf(line)[column] ?? "")));
  const items = [value, ...lines]
    .flatMap((line) => line.split(NEXT_ENTRY))
    .map((line) => line.trim().replace(/^(?:[-*+]|\d+[.)]) +/, ""));
  return items
    .filter((item) => !/^(?:```|~~~|<!--)/.test(item))
    .flatMap(namesIn)
    .map(cleanPath)
    .filter((name) => /[\p{L}\p{N}]/u.test(name) && !/^(?:none|n\/a|tbd)\.?$/i.test(name));
}

/** In the list itself any code span or lone word is a file, such as `Makefile`. In prose only what looks like a path is. */
function namesIn(item: string): string[] {
  const withoutLinks = item.replace(/\[[^[\]]*\]\(([^()\s]+)\)/g, "`$1`").replace(FILE_AS_LABEL, "`$1`:");
  const list = withoutLinks.replace(/^[*_]*[\p{L} /]{1,24}[*_]*[:：][*_]*(?=\s|$)/u, "").replace(REMARK, "");
  const parts = list.split(/`([^`]+)`/);
  // Splitting keeps the captured spans, at the odd places.
  return parts.flatMap((part, index) => {
    if (index % 2 === 1) return /(?<!\/)\(.{0,200}\)$/.test(part) ? [] : [part];
    const entries = part.split(/[,;、]| and /);
    return entries.flatMap((entry, place) => {
      const words = entry.trim().split(/\s+/).map(withoutPunctuation);
      const touchesSpan = (place === 0 && index > 0) || (place === entries.length - 1 && index < parts.length - 1);
      return words.length === 1 && !touchesSpan ? words : words.filter(looksLikePath);
    });
  });
}

function withoutPunctuation(word: string): string {
  return word.replace(/^\*\*(?!\/)|^["']|(?<!\/)\*\*$|["'.:]$/g, "");
}

function looksLikePath(word: string): boolean {
  return /\w\/|\/\w|\.[a-z]\w{0,9}(?::\d[\d,-]*)?$/i.test(word) && !/^(?:and\/or|e\.g|i\.e)$/i.test(word);
}

/** Without a leading `./`, and without line numbers such as `:10-20` or `#L10`. */
function cleanPath(name: string): string {
  const path = name.trim().replace(/\\(?=[\p{L}\p{N}])/gu, "/");
  return path.replace(/^\.\/|(?::|#L)\d[\dL,:–-]{0,40}$/g, "");
}

/** Whatever in a plan could be a path: code spans, link targets, and words with a slash or a dot. */
export function citedPaths(markdown: string): string[] {
  const spans = [...markdown.matchAll(/`([^`\n]{1,300})`|\]\(<?([^()<>#\n]{1,300})/g)];
  const enclosed = spans.map(([, span, target = ""]) => span ?? target.replaceAll("%20", " "));
  const words = markdown
    .split(/[^\p{L}\p{N}_./+-]+/u)
    .map(withoutPunctuation)
    .filter(looksLikePath);
  return [...new Set([...enclosed, ...words].map(cleanPath))].filter((path) => path !== "");
}

const NO_CHECK = /^(?:none|n\/a|なし|[-–—])?\.?$/i;
const FENCE = /^(?:```|~~~)/;
const SHELL_FENCE = /^(?:`+|~+)\s*(?:sh|bash|zsh|shell|console)?$/i;
const TEXT_FENCE = /^(?:`+|~+)\s*text$/i;

interface Reading {
  /** Undefined where there is no telling what the command is. */
  command: string | undefined;
  /** Nothing stands beside the command that could change its meaning, as "prints nothing" would. */
  exact: boolean;
}

/** It will be run, so new input must hold one command and nothing else. */
function readCheck(field: Field, id: number, problems: Problem[]): string | null {
  const text = fieldText(field);
  const code = codeOf(field);
  const hasFence = code.some((line) => !FENCE.test(line));
  if (!hasFence && NO_CHECK.test(text)) return null;

  const { command, exact } = hasFence ? fromFence(code, text) : fromText(text);
  const refuse = (cause: string): void => {
    const about = `step ${id}'s Check, ${quoted([text, ...code].join(" "))},`;
    problems.push({ line: field.line.number, cause: `${about} ${cause}`, newInputOnly: command ? true : undefined });
  };
  const pasted = pastedCharacterIn(command ?? "");
  if (command === undefined || !exact) {
    refuse(
      "must be one command in backticks and nothing else; join commands with &&, and put prose under Verification",
    );
  } else if (field.isDoubtful) {
    refuse(
      "may be part of an example; put an example in a code fence, and a real check beside the step's other fields",
    );
  } else if (goesOn(field)) {
    refuse(
      `seems to go on in line ${field.next?.number}; join commands with &&, and put other text under its own label`,
    );
  } else if (pasted) {
    refuse(pasted);
  } else if (command.startsWith("$ ")) {
    refuse('begins with a prompt; remove the "$"');
  } else if (isTableRow(field.line) && command.includes("\\|")) {
    refuse("has an escaped | that the shell would not take for a pipe; move it out of the table");
  }
  return command ?? null;
}

/** Without the marks of a quote or a list item that holds the fence. */
function codeOf({ below }: Field): string[] {
  const code = below.filter((line) => line.code).map((line) => line.text.trim());
  const marks = code[0]?.startsWith(">") ? /^[> ]+/ : /^(?:[-*+]|\d+[.)]) +(?=```|~~~)/;
  return code.map((line) => line.replace(marks, ""));
}

/** A second command, or the rest of a sentence. A new sentence, item or label is the step's own text. */
function goesOn(field: Field): boolean {
  const { next } = field;
  if (!next) return false;
  const text = next.text.trim();
  const [, span] = /^(?:[-*+] +|\d+[.)] +)?`([^`]+)`$/.exec(text) ?? [];
  if (span && isPlainlyCommand(span)) return true;

  const isAttached = adjoins(field, next) || indentOf(next) > indentOf(field.line);
  const hasLabel = /^[\p{L} ]{1,24}[:：](?:\s|$)/u.test(text);
  if (!isAttached || hasLabel) return false;
  const [firstWord = ""] = text.split(" ");
  return /^(?:[`(&\p{Ll}]|~~~)/u.test(text) || OUTCOME.test(firstWord) || isPlainlyCommand(text);
}

function fromFence(code: string[], prose: string): Reading {
  const lines = code.filter((line) => !FENCE.test(line));
  // Of several commands on several lines, only the last would decide.
  const isOneCommand = lines.slice(0, -1).every((line) => /(?:\\|&&|\|)$/.test(line));
  const [opening = ""] = code;
  const isShell = SHELL_FENCE.test(opening) || (TEXT_FENCE.test(opening) && isPlainlyCommand(lines.join(" ")));
  const exact = prose === "" && isShell;
  return { command: isOneCommand ? lines.join("\n") : undefined, exact };
}

function fromText(text: string): Reading {
  const [span, another] = text.matchAll(CODE_SPAN);
  if (span && !another) {
    const around = text.replace(CODE_SPAN, "");
    return { command: (span[2] ?? "").replace(/\n */g, " ").trim(), exact: /^[\s*_]*[.。]?$/.test(around) };
  }
  return { command: /[`\n]/.test(text) ? undefined : text, exact: isPlainlyCommand(text) };
}
