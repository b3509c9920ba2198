// Reads a shell line without running it: every simple command that it may run, in order, and where.
// Conditions are not evaluated, so a command counts if any path reaches it.
import { type Command, forEachChild, parse, type Redirection, type SyntaxNode } from "unbash";
import { type Call, pathFrom, UNKNOWN } from "./args.ts";
import { inlineScriptOf, outputOf, pathsWritten, unwrapped } from "./programs.ts";
import {
  applyBuiltin,
  assigned,
  environment,
  expandWord,
  forked,
  heredocText,
  newScope,
  type Scope,
  type Substitute,
  textOf,
  variable,
} from "./scope.ts";

interface Progress {
  calls: Call[];
  unreadable: boolean;
  home: string;
  /** Work left, roughly in characters. Loops, recursion and `eval` can multiply a short line without end. */
  budget: number;
}

const BUDGET = 5_000_000;
const NODE_COST = 50;

/** With `unreadable`, the line has a syntax error or is too much to follow, and `calls` may be incomplete. */
export function readShell(line: string, cwd: string, home: string): { calls: Call[]; unreadable: boolean } {
  const progress: Progress = { calls: [], unreadable: false, home, budget: BUDGET + 4 * line.length };
  try {
    runText(line, newScope(cwd, home), progress);
  } catch {
    progress.unreadable = true; // The budget or the stack ran out.
  }
  return { calls: progress.calls, unreadable: progress.unreadable };
}

function spend(progress: Progress, cost: number): void {
  progress.budget -= cost;
  if (progress.budget < 0) throw new RangeError("Cannot read the line: it is too much to follow");
}

/** Runs `body` with some of the scope replaced, and keeps its other changes. */
function within(scope: Scope, changes: Partial<Scope>, body: () => string): string {
  const before = Object.fromEntries(Object.keys(changes).map((key) => [key, scope[key as keyof Scope]]));
  Object.assign(scope, changes);
  const output = body();
  Object.assign(scope, before);
  return output;
}

function runText(text: string, scope: Scope, progress: Progress): string {
  spend(progress, text.length);
  return within(scope, { text }, () => walk(parse(text), scope, progress));
}

/** Notes the calls under `node`, and returns what they print. */
function walk(node: SyntaxNode, scope: Scope, progress: Progress): string {
  const scopeSize = scope.variables.size + scope.exported.size + scope.functions.size; // A subshell copies them all.
  spend(progress, NODE_COST * (1 + scopeSize) + scope.stack.length);
  const children = (inner: Scope): string => {
    let output = "";
    forEachChild(node, (child) => (output += walk(child, inner, progress)));
    return output;
  };
  switch (node.type) {
    case "Script":
      if (node.errors?.length) progress.unreadable = true;
      return within(scope, { text: node.source ?? scope.text }, () => children(scope));
    case "Command":
      return runCommand(node, scope, progress);
    case "Statement":
      return children(node.background ? forked(scope) : scope);
    case "Subshell":
    case "CommandExpansion":
    case "ProcessSubstitution":
      return children(forked(scope));
    case "Pipeline":
      if (node.commands.length < 2) return children(scope);
      return (
        node.commands.reduce((input, part) => walk(part, { ...forked(scope), input }, progress), scope.input) ?? ""
      );
    case "If": {
      // Each branch starts where the condition left off; what follows assumes the first.
      walk(node.clause, scope, progress);
      const others = forked(scope);
      walk(node.then, scope, progress);
      for (const branch of [...node.elif, node.else]) if (branch) walk(branch, forked(others), progress);
      return UNKNOWN;
    }
    case "For": {
      const values = node.wordlist?.flatMap((word) => expandWord(word, scope, substituteIn(scope, progress)));
      for (const value of values ?? [UNKNOWN]) {
        scope.variables.set(node.name.value, value);
        walk(node.body, scope, progress);
      }
      return UNKNOWN;
    }
    case "Function":
      scope.functions.set(node.name.value, { body: node.body, text: scope.text });
      return "";
    case "Redirected": {
      const { writes, input } = redirected(node.redirects, scope, progress);
      const source = scope.text.slice(node.pos, node.end);
      if (writes.length > 0) progress.calls.push({ argv: [], cwd: scope.cwd, env: {}, writes, source });
      return within(scope, { input }, () => walk(node.command, scope, progress));
    }
    case "CompoundList":
    case "BraceGroup":
    case "AndOr":
      return children(scope);
    default:
      children(scope);
      return UNKNOWN;
  }
}

function substituteIn(scope: Scope, progress: Progress): Substitute {
  return (node) => {
    const name = "text" in node ? /^\$\{?([\w@*]+)\}?$/.exec(node.text)?.[1] : undefined;
    const text = name ? variable(scope, name) : walk(node, scope, progress);
    spend(progress, text.length);
    return text;
  };
}

function redirected(
  redirects: readonly Redirection[],
  scope: Scope,
  progress: Progress,
): Pick<Call, "writes" | "input"> {
  const substitute = substituteIn(scope, progress);
  const writes: string[] = [];
  let { input } = scope;
  for (const redirect of redirects) {
    if (redirect.type === "HereDoc") {
      input = heredocText(redirect, scope, substitute);
      continue;
    }
    const target = redirect.target ? textOf(redirect.target, scope, substitute) : UNKNOWN;
    const copiesDescriptor = redirect.operator === ">&" && /^\d*-?$/.test(target);
    if (redirect.type === "HereString") input = `${target}\n`;
    else if (!redirect.operator.includes(">")) input = undefined;
    else if (!copiesDescriptor) writes.push(target);
  }
  return { writes: absolute(writes, scope.cwd), input };
}

function absolute(paths: string[], cwd: string | undefined): string[] {
  return paths.flatMap((path) => pathFrom(cwd, path) ?? []);
}

function sizeOf({ source, argv, cwd = "" }: Call): number {
  return argv.reduce((sum, word) => sum + word.length + NODE_COST, source.length + cwd.length);
}

/** `env A=1 npx jest` is a call of jest. */
function innermost(call: Call, progress: Progress): Call {
  const inner = unwrapped(call);
  if (!inner) return call;
  spend(progress, sizeOf(inner));
  return innermost(inner, progress);
}

function runCommand(node: Command, scope: Scope, progress: Progress): string {
  const substitute = substituteIn(scope, progress);
  const argv = (node.name ? [node.name, ...node.args] : []).flatMap((word) => expandWord(word, scope, substitute));
  const env = environment(scope);
  for (const assignment of node.prefix.filter((item) => item.type === "Assignment")) {
    const value = assigned(assignment, scope, substitute);
    if (argv.length > 0) env[assignment.name] = value;
    else scope.variables.set(assignment.name, value);
  }
  const heredocs = node.redirects.flatMap((redirect) => (redirect.type === "HereDoc" ? redirect.body.text : []));
  const source = [scope.text.slice(node.pos, node.end), ...heredocs].join("\n");
  let call: Call = { argv, cwd: scope.cwd, env, source, ...redirected(node.redirects, scope, progress) };

  const defined = scope.functions.get(argv[0] ?? "");
  spend(progress, sizeOf(call));
  if (!defined) call = innermost(call, progress);
  call.writes = call.writes.concat(absolute(pathsWritten(call.argv), call.cwd));
  if (call.argv.length > 0 || call.writes.length > 0) progress.calls.push(call);

  const { input } = call;
  if (defined) {
    return within(scope, { text: defined.text, args: argv, input }, () => walk(defined.body, scope, progress));
  }
  if (call.argv[0] === "eval") return runText(call.argv.slice(1).join(" "), scope, progress);
  const script = inlineScriptOf(call);
  if (script) {
    const child = { ...newScope(call.cwd, progress.home, call.env), args: script.args };
    return runText(script.text, { ...child, input: script.text === input ? undefined : input }, progress);
  }
  applyBuiltin(scope, call.argv);
  return outputOf(call);
}
