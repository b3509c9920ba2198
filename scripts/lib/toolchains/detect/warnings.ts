// What makes a gate mislead: commands that are chained, and packages that are installed on every run.
import { parse } from "unbash";
import { splitArgs } from "../../shell/args.ts";
import { clip, oneLine } from "../../system/rules/text.ts";
import { commandsIn, follow, invocationsBehind } from "../follow/follow.ts";
import type { Invocation, Script } from "../follow/trail.ts";
import type { ProjectFiles } from "../project_files.ts";
import { isChore } from "./hazards.ts";

/** The parts of a line that is one `a && b && c`, or nothing. */
export function chainIn(line: string): string[] {
  const [first, ...others] = parse(line).commands;
  const list = first?.command;
  if (others.length > 0 || list?.type !== "AndOr" || list.operators.includes("||")) return [];
  return list.commands.map(({ pos, end }) => line.slice(pos, end));
}

/** The steps of a line, of which each runs only if those before it passed. Preparations such as `cd` do not count. */
function stepsIn(line: string): string[] {
  const parts = chainIn(line).filter((part) => !commandsIn(part).every(isChore));
  const [program = "", ...args] = commandsIn(line)[0] ?? [];
  const inTurn =
    ["run-s", "npm-run-all"].includes(program) &&
    !args.some((word) => /^(?:-[cp]|--continue-on-error|--parallel)$/.test(word));
  return parts.length === 0 && inTurn ? splitArgs(args).operands : parts;
}

export function gateWarnings(files: ProjectFiles, gates: Record<string, string>): string[] {
  return [...installWarnings(files, gates), ...chainWarnings(files, gates)];
}

function installWarnings(files: ProjectFiles, gates: Record<string, string>): string[] {
  const installs = ({ argv }: Invocation): boolean =>
    /^(?:npm|pnpm|yarn|bun|pip3?) (?:install|i|ci)(?: |$)/.test(argv.join(" "));
  return Object.entries(gates)
    .filter(([, line]) => invocationsBehind(files, line).some(installs))
    .map(([name]) => `Gate ${name} installs packages on every run, so it needs the network and may change files.`);
}

export function chainWarnings(files: ProjectFiles, gates: Record<string, string>): string[] {
  return Object.entries(gates).flatMap(([gate, line]) => {
    const [chain] = follow(files, line).scripts.flatMap(chainsOf);
    if (!chain) return [];
    const where = chain.name && ` in "${oneLine(chain.name)}"`;
    const shown = clip(oneLine(chain.line), 100);
    const remedy = "Give each its own --gate.";
    return `Gate ${gate} chains commands${where} (\`${shown}\`), so an early failure hides the rest. ${remedy}`;
  });
}

/** Only those whose parts could be given as gates: none in a workspace's packages, or inside a file. */
function chainsOf({ kind, name, folder, lines }: Script): { name: string; line: string }[] {
  if (folder !== "." || kind === "file" || kind === "argument") return [];
  // A package script runs only if its `pre` script passed.
  const candidates = kind === "package" ? [lines.join(" && ")] : lines;
  return candidates.filter((line) => stepsIn(line).length > 1).map((line) => ({ name, line }));
}
