// Reads a step's Check. It will be run, so new input must hold one command and nothing else.
import { type Field, fieldText, isTableRow } from "./fields.ts";
import { isPlainlyCommand } from "./plain_command.ts";
import { pastedCharacterIn, type Problem, quoted } from "./problem.ts";

const NO_CHECK = /^(?:none|n\/a|なし|[-–—])?\.?$/i;
const CODE_SPAN = /(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)/gs;
const FENCE = /^(?:```|~~~)/;
const SHELL_FENCE = /^(?:`+|~+)\s*(?:sh|bash|zsh|shell|console|text)?$/i;

interface Reading {
  /** Undefined where there is no telling what the command is. */
  command: string | undefined;
  /** Nothing stands beside the command that could change its meaning, as "prints nothing" would. */
  exact: boolean;
}

export function readCheck(field: Field, id: number, problems: Problem[]): string | null {
  const text = fieldText(field);
  const code = field.below.filter((line) => line.code).map((line) => line.text.trim());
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
  } else if (pasted) {
    refuse(pasted);
  } else if (command.startsWith("$ ")) {
    refuse('begins with a prompt; remove the "$"');
  } else if (isTableRow(field.line) && command.includes("\\|")) {
    refuse("has an escaped | that the shell would not take for a pipe; move it out of the table");
  }
  return command ?? null;
}

function fromFence(code: string[], prose: string): Reading {
  const lines = code.filter((line) => !FENCE.test(line));
  // Of several commands on several lines, only the last would decide.
  const isOneCommand = lines.slice(0, -1).every((line) => /(?:\\|&&|\|)$/.test(line));
  const exact = prose === "" && SHELL_FENCE.test(code[0] ?? "");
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
