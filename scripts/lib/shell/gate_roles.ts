// What part a command plays in a gate's line: the judge at the end of a pipe, a condition, or tidying up.
import { basename } from "node:path";
import type { SyntaxNode } from "unbash";
import { hasFlag, splitArgs } from "./args.ts";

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
export function programOf(node: SyntaxNode): string {
  return basename(wordsOf(node)[0] ?? "");
}

/**
 * Whether the last command of a pipe gives the verdict, as in `cmd | grep -q text`. Any other only passes text on, and
 * so does a grep that prints: `npm test | grep -E 'pass|fail'` is there to shorten the output.
 * `isSilent`: nobody is meant to read what it prints.
 */
export function isJudge(node: SyntaxNode, isSilent: boolean): boolean {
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
export function isCondition(node: SyntaxNode): boolean {
  const [program = "", flag] = wordsOf(node);
  return (
    node.type === "TestCommand" || ["test", "[", "which"].includes(program) || (program === "command" && flag === "-v")
  );
}

/** Whether a failure says nothing of the project: `rm out.txt` of a missing file, or `grep -q TODO notes && exit 1`. */
export function mayFail(node: SyntaxNode): boolean {
  if (node.type === "AndOr") return node.operators.at(-1) === "&&" && jumps(node.commands.at(-1)!);
  return TIDIERS.includes(programOf(node));
}

function jumps(node: SyntaxNode): boolean {
  if (node.type === "BraceGroup") return node.body.commands.some(({ command }) => jumps(command));
  return JUMPS.includes(programOf(node));
}

/** Whether it may stop reading before its input ends. */
export function cutsInputShort(node: SyntaxNode): boolean {
  const program = programOf(node);
  return program === "head" || (program === "sed" && wordsOf(node).some((word) => /(?:^|[\d/;])q$/.test(word)));
}

/** Whether a pipe may hold a command that prints until its reader leaves. */
export function mayNeverEnd(pipeline: string): boolean {
  return /(?:^|[\s(|])(?:yes|ping|while|until|tail -[fF])\s|\/dev\/(?:u?random|zero)/.test(pipeline);
}
