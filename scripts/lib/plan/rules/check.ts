// Reads a step's Check. It will be run, so new input must hold one command and nothing else.
import { adjoins, type Field, fieldText } from "./fields.ts";
import { indentOf, isTableRow } from "./lines.ts";
import { isPlainlyCommand, OUTCOME } from "./plain_command.ts";
import { pastedCharacterIn, type Problem, quoted } from "./problem.ts";

const NO_CHECK = /^(?:none|n\/a|なし|[-–—])?\.?$/i;
const CODE_SPAN = /(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)/gs;
const FENCE = /^(?:```|~~~)/;
const SHELL_FENCE = /^(?:`+|~+)\s*(?:sh|bash|zsh|shell|console)?$/i;
const TEXT_FENCE = /^(?:`+|~+)\s*text$/i;

interface Reading {
  /** Undefined where there is no telling what the command is. */
  command: string | undefined;
  /** Nothing stands beside the command that could change its meaning, as "prints nothing" would. */
  exact: boolean;
}

export function readCheck(field: Field, id: number, problems: Problem[]): string | null {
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
