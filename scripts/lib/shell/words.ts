// Expands shell words: quotes, `~`, variables and substitutions. Globs and braces stay as they are written.
import type { Assignment, HereDoc, SyntaxNode, Word, WordPart } from "unbash";
import { UNKNOWN } from "./args.ts";
import { type Scope, variable } from "./scope.ts";

/** Gives the text that an expansion stands for, and notes the commands that run inside it. */
export type Substitute = (node: SyntaxNode) => string;

const MAX_VALUE_LENGTH = 100_000;

/** The arguments that a word becomes. Only what an unquoted expansion gives is split at spaces. */
export function expandWord(word: Word | Assignment, scope: Scope, substitute: Substitute): string[] {
  if (word.type === "Assignment") return [`${word.name}=${assigned(word, scope, substitute)}`];
  if (word.text === '"$@"') return scope.args.slice(1);
  const fields: (string | undefined)[] = [undefined];
  for (const { text, splits } of piecesOf(word, scope, substitute)) {
    (splits ? text.split(/\s+/) : [text]).forEach((piece, at) => {
      if (at > 0) fields.push(undefined);
      if (piece || !splits) fields.push((fields.pop() ?? "") + piece);
    });
  }
  return fields.filter((field) => field !== undefined);
}

export function textOf(word: Word, scope: Scope, substitute: Substitute): string {
  return piecesOf(word, scope, substitute)
    .map(({ text }) => text)
    .join("");
}

/** The value that a variable has after an assignment. */
export function assigned({ name, value, append }: Assignment, scope: Scope, substitute: Substitute): string {
  const text = value.type === "Word" ? textOf(value, scope, substitute) : unknownAfter(value, substitute);
  const whole = append ? variable(scope, name) + text : text;
  return whole.length > MAX_VALUE_LENGTH ? UNKNOWN : whole;
}

export function heredocText({ body, delimiter, operator }: HereDoc, scope: Scope, substitute: Substitute): string {
  const literal = delimiter?.quoted ? body.text : body.text.replace(/\\\n|\\([$`\\])/g, "$1");
  const text = body.parts ? joined(body.parts, scope, substitute) : literal;
  return operator === "<<-" ? text.replace(/^\t+/gm, "") : text;
}

function piecesOf(word: Word, scope: Scope, substitute: Substitute): { text: string; splits: boolean }[] {
  const pieces = word.parts?.map((part) => ({
    text: partText(part, scope, substitute),
    splits: ["SimpleExpansion", "ParameterExpansion", "CommandExpansion"].includes(part.type),
  })) ?? [{ text: word.value, splits: false }];
  if (pieces[0] && /^~(?:\/|$)/.test(word.text)) pieces[0].text = variable(scope, "HOME") + pieces[0].text.slice(1);
  return pieces;
}

function joined(parts: readonly WordPart[], scope: Scope, substitute: Substitute): string {
  return parts.map((part) => partText(part, scope, substitute)).join("");
}

function partText(part: WordPart, scope: Scope, substitute: Substitute): string {
  switch (part.type) {
    case "Literal":
    case "SingleQuoted":
    case "AnsiCQuoted":
    case "Glob":
      return part.value;
    case "DoubleQuoted":
    case "LocaleString":
      return joined(part.parts, scope, substitute);
    case "BraceExpansion":
    case "ExtendedGlob":
      substitute(part);
      return part.text;
    case "CommandExpansion": {
      const text = substitute(part);
      let end = text.length;
      while (text[end - 1] === "\n") end--;
      return text.slice(0, end);
    }
    case "SimpleExpansion":
    case "ParameterExpansion":
      return substitute(part);
    default:
      return unknownAfter(part, substitute);
  }
}

/** We cannot tell the value, but commands inside it still run. */
function unknownAfter(node: SyntaxNode, substitute: Substitute): string {
  substitute(node);
  return UNKNOWN;
}
