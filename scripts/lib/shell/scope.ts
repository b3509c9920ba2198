// What one shell process remembers (its folder, variables and functions), and the builtins that change it.
import type { SyntaxNode } from "unbash";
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
