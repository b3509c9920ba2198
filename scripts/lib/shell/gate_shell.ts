// Makes a gate's line fail when one of its commands fails.
// A shell reports only its last command, so `npm test | tail` and `npm test; echo done` would always pass. Its own
// remedies break honest lines: `pipefail` fails `yes | head -1`, and `set -e` ends `cmd; test $? = 1` too early.
// So we add calls that remember a failure wherever the line does not deal with it itself. Every command still runs.
import { basename } from "node:path";
import { type AndOr, forEachChild, parse, type Pipeline, type Statement, type SyntaxNode } from "unbash";
import { hasFlag, splitArgs } from "./args.ts";

/** Words and `&&` alone mean the same to every shell, so such a line needs no bash. */
const NEEDS_BASH = /[|;<>(){}[\]$`!\n]|(?<!&)&(?!&)|\bsource\b/;

/** Printed after a failed command that is not the last, so that one which fails in silence is seen among others. */
export const FAILURE_NOTE = "gate: a command ended with exit code";

/** One line, so that the shell's messages give the line numbers of the gate itself. It runs on bash 3.2 too. */
const FUNCTIONS = [
  `gate_say() { [ $1 = 0 ] || echo "${FAILURE_NOTE} $1" >&2; }`,
  "gate_note() { local code=$?; gate_say $code; [ $gate_failure != 0 ] || gate_failure=$code; return $code; }",
  // 141 is a command whose reader had seen enough.
  "gate_pipe() { local code; for code; do case $code in 0|141) ;; *) return $code ;; esac; done; return 0; }",
  // Above 128 is a job that was killed, which the line itself may have done, as to a server.
  "gate_job() { wait $1 || { local code=$?; [ $code -gt 128 ] && $gate_kills || return $code; }; }",
  "gate_wait() { local job code=0; for job in ${*:-$gate_jobs}; do gate_job $job || code=$?; gate_jobs=${gate_jobs/ $job / }; done; [ $# != 0 ] || wait; return $code; }",
  "exit() { local code=${1:-$?}; [ $gate_failure = 0 ] || { gate_say $code; code=$gate_failure; }; builtin exit $code; }",
].join("; ");

/** The nodes that hold commands. Words are left as they are, and with them `$(…)` and heredocs. */
const STRUCTURE = `Statement CompoundList AndOr Pipeline Command Redirected Subshell BraceGroup Function
  TestCommand ArithmeticCommand If Elif For ArithmeticFor While Case CaseItem`.split(/\s+/);

/** Where a node stands. */
interface Place {
  line: string;
  /** False where the line deals with a failure itself, as in a condition or before `||`. */
  counts: boolean;
  /** The line asks a question here, as after `!` or `if`, so a grep's finding decides whatever it prints. */
  asks?: boolean;
}

/** The program and arguments with which a gate's line runs. */
export function gateArgv(line: string): string[] {
  if (!NEEDS_BASH.test(line)) return ["sh", "-c", line];
  // xpg_echo makes `echo "a\nb"` print two lines, as sh does on Debian and macOS.
  return ["bash", "--norc", "-O", "xpg_echo", "-c", strictScript(line), "sh"];
}

function strictScript(line: string): string {
  const script = parse(line);
  if (script.errors?.length || script.commands.length === 0) return line; // bash will say what is wrong.
  const place = { line, counts: true };
  const start = line.slice(0, script.commands[0]!.pos);
  const end = line.slice(script.commands.at(-1)!.end);
  const kills = /\bp?kill/.test(line);
  return `${FUNCTIONS}; gate_kills=${kills}; ${start}${asProcess(rewriteList(script.commands, place))}${end}`;
}

/** What a subshell remembers is lost when it ends, so it must exit with it. */
function asProcess(commands: string): string {
  return `gate_failure=0 gate_jobs=; ${commands}${commands.endsWith("&") ? "" : ";"} exit`;
}

function rewrite(node: SyntaxNode, place: Place): string {
  const asCondition = { ...place, counts: false };
  const asQuestion = { ...asCondition, asks: true };
  switch (node.type) {
    case "Command":
      return textOf(node, place).replace(/^wait(?=$| +["$])/, "gate_wait");
    case "CompoundList":
      return rewriteList(node.commands, place);
    case "Pipeline":
      return rewritePipeline(node, textOf(node, place).startsWith("!") ? asQuestion : place);
    case "AndOr":
      return replaceChildren(node, place, (child, at) =>
        rewrite(child, node.operators.includes("||", at) ? asCondition : place),
      );
    case "Subshell":
      return replaceChildren(node, place, (body) => asProcess(rewrite(body, place)));
    case "Function":
      return replaceChildren(node, place, (body) => rewrite(body, asCondition));
    default:
      return replaceChildren(node, place, (child) => {
        if ("clause" in node && child === node.clause) return rewrite(child, asQuestion);
        const isLoopBody = /For|While/.test(node.type) && child.type === "CompoundList";
        return isLoopBody ? rewriteList(child.commands, place, { repeats: true }) : rewrite(child, place);
      });
  }
}

/** The last statement gives the list its status, so it needs no note, unless the list is the body of a loop. */
function rewriteList(statements: readonly Statement[], place: Place, { repeats = false } = {}): string {
  return splice(statements, place, (statement, at) => {
    const next = statements[at + 1];
    if (statement.background) return rewriteJob(statement, place, { isLast: !next });
    const isRead = next !== undefined && readsStatus(next, place);
    const counts = place.counts && !followsSetPlusE(statement, place) && !isRead;
    const text = rewrite(statement, { ...place, counts, asks: place.asks || isRead || mayFail(statement.command) });
    if (!counts || !(next || repeats) || mayFail(statement.command)) return text;
    if (next && programOf(next.command) === "exec") return `${text}; gate_note; [ $gate_failure = 0 ] || exit`;
    return statement.command.type === "AndOr" ? noteChain(statement.command, place) : `${text}; gate_note`;
  });
}

/** `wait` tells of one job at most, so the jobs are listed for `gate_wait`. */
function rewriteJob(statement: Statement, place: Place, { isLast }: { isLast: boolean }): string {
  const text = `${rewrite(statement.command, place)} &`;
  return isLast ? text : `${text} gate_jobs="$gate_jobs $! ";`;
}

/** In `[ -f .env ] && . ./.env`, the test only decides whether the rest runs. */
function noteChain(chain: AndOr, place: Place): string {
  const start = chain.commands.findIndex((part) => !isCondition(part));
  const action = chain.commands[start];
  if (!action || start === 0 || chain.operators.includes("||") || programOf(action) === "echo") {
    return `${rewrite(chain, place)}; gate_note`;
  }
  const rest = splice(chain.commands.slice(start), place, (part) => rewrite(part, place));
  const conditions = place.line.slice(chain.pos, chain.commands[start - 1]!.end);
  return `if ${conditions}; then ${rest}; gate_note; fi`;
}

/** `cmd; test $? = 1` deals with the status of `cmd`. `cmd; echo $?` only shows it. */
function readsStatus(statement: Statement, place: Place): boolean {
  const onlyShows = ["echo", "printf"].includes(programOf(statement.command));
  const opening = place.line.slice(statement.pos, firstCommandOf(statement).end);
  return !onlyShows && /\$\{?\?|PIPESTATUS/.test(opening);
}

function firstCommandOf(node: SyntaxNode): SyntaxNode {
  const [first] = childrenOf(node);
  return first ? firstCommandOf(first) : node;
}

function followsSetPlusE({ pos }: Statement, { line }: Place): boolean {
  const switches = line.slice(0, pos).match(/\bset [+-]e/g);
  return switches?.at(-1) === "set +e";
}

function handlesPipesItself({ line }: Place): boolean {
  return /pipefail|PIPESTATUS/.test(line.replace(/\b(?:echo|printf) [^;&|\n]*/g, ""));
}

function rewritePipeline(pipeline: Pipeline, place: Place): string {
  const parts = pipeline.commands;
  const prefix = place.line.slice(pipeline.pos, parts[0]?.pos ?? pipeline.end); // Such as `!` or `time`.
  if (parts.length < 2) return prefix + splice(parts, place, (part) => rewrite(part, place));
  const last = parts.at(-1)!;
  const isSilent = place.asks || /(?<!2)> *\/dev\/null/.test(textOf(last, place));
  if (isJudge(last, isSilent) || handlesPipesItself(place)) return textOf(pipeline, place);

  const ends = !mayNeverEnd(textOf(pipeline, place));
  const piped = splice(parts, place, (part, at) => {
    const text = rewrite(part, place);
    if (part.type !== "Command") return `( ${asProcess(text)} )`;
    // Without the rest being read, `npm test | head` would die of a closed pipe before it gives its verdict.
    if (at > 0 && ends && cutsInputShort(part)) return `{ ${text} && head -c 16000000 >/dev/null; }`;
    const isFilter = at > 0 && at < parts.length - 1 && programOf(part).endsWith("grep");
    return isFilter ? `{ ${text} || [ $? = 1 ]; }` : text; // A filter may well let nothing through.
  });
  return `${prefix}{ ${piped}; gate_pipe "\${PIPESTATUS[@]}"; }`;
}

function textOf({ pos, end }: SyntaxNode, { line }: Place): string {
  return line.slice(pos, end);
}

/** The text from the first node to the last, with each node replaced. */
function splice<Node extends SyntaxNode>(
  nodes: readonly Node[],
  { line }: Place,
  replace: (node: Node, at: number) => string,
): string {
  return nodes.map((node, at) => line.slice(nodes[at - 1]?.end ?? node.pos, node.pos) + replace(node, at)).join("");
}

function replaceChildren(node: SyntaxNode, place: Place, replace: (child: SyntaxNode, at: number) => string): string {
  const children = childrenOf(node);
  if (children.length === 0) return textOf(node, place);
  const before = place.line.slice(node.pos, children[0]!.pos);
  const after = place.line.slice(children.at(-1)!.end, node.end);
  return before + splice(children, place, replace) + after;
}

function childrenOf(node: SyntaxNode): SyntaxNode[] {
  const children: SyntaxNode[] = [];
  forEachChild(node, (child) => {
    if (STRUCTURE.includes(child.type)) children.push(child);
  });
  return children;
}

// Below: what part a command plays in a gate's line: the judge at the end of a pipe, a condition, or tidying up.

const SEARCHERS = ["grep", "egrep", "fgrep", "rg"];
const COMPARERS = ["diff", "cmp", "test", "[", "read"];
const INTERPRETERS = /^(?:[gm]?awk|node|python[\d.]*|perl|ruby|(?:ba)?sh)$/;
const TIDIERS = ["rm", "rmdir", "mkdir", "kill", "pkill", "killall"];
const JUMPS = ["exit", "return", "break", "continue"];

function wordsOf(node: SyntaxNode): string[] {
  if (node.type !== "Command" || !node.name) return [];
  return [node.name, ...node.args].map((word) => (word.type === "Word" ? word.value : word.text));
}

/** Empty for anything but a simple command. */
function programOf(node: SyntaxNode): string {
  return basename(wordsOf(node)[0] ?? "");
}

/**
 * Whether the last command of a pipe gives the verdict, as in `cmd | grep -q text`. Any other only passes text on, and
 * so does a grep that prints: `npm test | grep -E 'pass|fail'` is there to shorten the output.
 * `isSilent`: nobody is meant to read what it prints.
 */
function isJudge(node: SyntaxNode, isSilent: boolean): boolean {
  if (node.type === "Redirected") return isJudge(node.command, isSilent);
  if (node.type === "Subshell" || node.type === "BraceGroup") {
    const last = node.body.commands.at(-1)?.command;
    if (last?.type === "Pipeline") {
      const isNegated = last.prefixes.some(({ type }) => type === "Negation");
      return isNegated || last.commands.slice(-1).some((part) => isJudge(part, isSilent));
    }
    return last !== undefined && (last.type !== "Command" || isJudge(last, isSilent));
  }
  const program = programOf(node);
  const words = wordsOf(node).slice(1);
  const args = splitArgs(words, "-e -f -m -A -B -C");
  if (SEARCHERS.includes(program)) {
    return hasFlag(args, "-q --quiet --silent") || (isSilent && !hasFlag(args, "-v --invert-match"));
  }
  if (program === "jq") return hasFlag(splitArgs(words), "-e --exit-status");
  if (INTERPRETERS.test(program)) return words.some((word) => /\b(?:exit|exitCode|assert|die|throw)\b/.test(word));
  return COMPARERS.includes(program);
}

/** A question about the machine, such as `[ -f .env ]` or `command -v ruff`. */
function isCondition(node: SyntaxNode): boolean {
  const [program = "", flag] = wordsOf(node);
  return (
    node.type === "TestCommand" || ["test", "[", "which"].includes(program) || (program === "command" && flag === "-v")
  );
}

/** Whether a failure says nothing of the project: `rm out.txt` of a missing file, or `grep -q TODO notes && exit 1`. */
function mayFail(node: SyntaxNode): boolean {
  if (node.type === "AndOr") return node.operators.at(-1) === "&&" && jumps(node.commands.at(-1)!);
  return TIDIERS.includes(programOf(node));
}

function jumps(node: SyntaxNode): boolean {
  if (node.type === "BraceGroup") return node.body.commands.some(({ command }) => jumps(command));
  return JUMPS.includes(programOf(node));
}

/** Whether it may stop reading before its input ends. */
function cutsInputShort(node: SyntaxNode): boolean {
  const program = programOf(node);
  return program === "head" || (program === "sed" && wordsOf(node).some((word) => /(?:^|[\d/;])q$/.test(word)));
}

/** Whether a pipe may hold a command that prints until its reader leaves. */
function mayNeverEnd(pipeline: string): boolean {
  return /(?:^|[\s(|])(?:yes|ping|while|until|tail -[fF])\s|\/dev\/(?:u?random|zero)/.test(pipeline);
}
