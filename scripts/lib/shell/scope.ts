// What one shell process remembers (its folder, variables and functions), the builtins that change it, and the
// expansion of words from it: quotes, `~`, variables and substitutions. Globs and braces stay as they are written.
import type { Assignment, HereDoc, SyntaxNode, Word, WordPart } from "unbash";
import { hasFlag, pathFrom, splitArgs, UNKNOWN } from "./args.ts";

export interface Scope {
  cwd: string | undefined;
  /** The folders that `pushd` left. */
  stack: (string | undefined)[];
  variables: Map<string, string>;
  exported: Set<string>;
  functions: Map<string, { body: SyntaxNode; text: string }>;
  /** `$0`, `$1` and so on. */
  args: string[];
  /** The text that node positions refer to. */
  text: string;
  /** Standard input, where the line itself supplies it. */
  input: string | undefined;
}

export function newScope(cwd: string | undefined, home: string, env: Record<string, string> = {}): Scope {
  const variables = new Map(Object.entries({ HOME: home, ...env }));
  const exported = new Set(Object.keys(env));
  return { cwd, stack: [], variables, exported, functions: new Map(), args: [], text: "", input: undefined };
}

/** A subshell: it starts with everything, and its changes are lost. */
export function forked(scope: Scope): Scope {
  const { stack, variables, exported, functions } = scope;
  return {
    ...scope,
    stack: [...stack],
    variables: new Map(variables),
    exported: new Set(exported),
    functions: new Map(functions),
  };
}

export function variable(scope: Scope, name: string): string {
  if (name === "PWD") return scope.cwd ?? UNKNOWN;
  if (name === "@" || name === "*") return scope.args.slice(1).join(" ");
  return (/^\d+$/.test(name) ? scope.args[Number(name)] : scope.variables.get(name)) ?? UNKNOWN;
}

export function environment(scope: Scope): Record<string, string> {
  return Object.fromEntries([...scope.exported].map((name) => [name, variable(scope, name)]));
}

export function applyBuiltin(scope: Scope, [program = "", ...words]: string[]): void {
  const args = splitArgs(words);
  const [first] = args.operands;
  const moveTo = (dir: string | undefined): void => {
    scope.variables.set("OLDPWD", scope.cwd ?? UNKNOWN);
    scope.cwd = dir;
  };
  switch (program) {
    case "cd":
      return moveTo(
        pathFrom(scope.cwd, first === "-" ? variable(scope, "OLDPWD") : (first ?? variable(scope, "HOME"))),
      );
    case "pushd": {
      const dir = first === undefined ? scope.stack.pop() : pathFrom(scope.cwd, first);
      scope.stack.push(scope.cwd);
      return moveTo(dir);
    }
    case "popd":
      if (scope.stack.length > 0) moveTo(scope.stack.pop());
      return;
    case "shift":
      scope.args = scope.args.toSpliced(1, Number(first ?? 1));
      return;
    case "read":
      for (const name of args.operands) scope.variables.delete(name);
      return;
    case "unset":
      for (const name of args.operands) {
        scope.variables.set(name, "");
        scope.exported.delete(name);
      }
      return;
    case "declare":
    case "export":
    case "local":
    case "readonly":
      for (const [name = "", ...value] of args.operands.map((word) => word.split("="))) {
        if (value.length > 0) scope.variables.set(name, value.join("="));
        if (program === "export" || hasFlag(args, "-x")) scope.exported.add(name);
      }
  }
}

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
