// Sets a proposal beside what `.dev-loop.yml` holds, and puts both into words.
import type { WrittenSettings } from "../../../../schema/settings.ts";
import { oneLine } from "../../system/rules/text.ts";
import type { Proposal } from "./propose.ts";

type FullProposal = Proposal & { worktreeDir: string | null };

export function isEmpty(settings: WrittenSettings): boolean {
  return Object.values(settings).every((value) => value === undefined);
}

/** Gate name -> command. */
export function gateCommandsOf({ gates = {} }: WrittenSettings): Record<string, string> {
  return Object.fromEntries(
    Object.entries(gates).map(([name, gate]) => [name, typeof gate === "string" ? gate : gate.run]),
  );
}

/** What the proposal has and the file lacks. */
export function notYetSaved(saved: WrittenSettings | undefined, proposal: FullProposal): WrittenSettings {
  const kept = gateCommandsOf(saved ?? {});
  const gates = Object.entries(proposal.gates).filter(
    ([name, line]) => !Object.hasOwn(kept, name) && !Object.values(kept).includes(line),
  );
  const unlessSaved = (key: "setup" | "worktreeDir"): string | undefined =>
    saved?.[key] === undefined ? (proposal[key] ?? undefined) : undefined;
  return {
    gates: gates.length > 0 ? Object.fromEntries(gates) : undefined,
    setup: unlessSaved("setup"),
    worktreeDir: unlessSaved("worktreeDir"),
  };
}

/** Each command and folder, under its name in the file. */
function valuesOf(settings: WrittenSettings): Map<string, string> {
  const values = new Map(Object.entries(gateCommandsOf(settings)).map(([name, line]) => [`gate ${name}`, line]));
  if (settings.setup) values.set("setup", settings.setup);
  if (settings.worktreeDir) values.set("worktreeDir", settings.worktreeDir);
  return values;
}

export function describeSettings(settings: WrittenSettings): string[] {
  const lines = [...valuesOf(settings)].map(([name, value]) => `  ${name}: ${oneLine(value)}`);
  return lines.length > 0 ? lines : ["  no gates and no setup"];
}

export function replacedValues(saved: WrittenSettings | undefined, changes: WrittenSettings): string[] {
  const now = valuesOf(changes);
  const replaced = [...valuesOf(saved ?? {})].filter(([name, value]) => now.has(name) && now.get(name) !== value);
  return replaced.map(([name, value]) => `Replaced ${name}, which was: ${value}`);
}

export function describeProposal({ gates, setup, worktreeDir }: FullProposal): string[] {
  const found = Object.entries(gates).map(([name, line]) => `  ${name}: ${line}`);
  return [
    found.length > 0 ? "Gates:" : "No gates found. Give your own to init, each as --gate NAME=COMMAND.",
    ...found,
    `Setup: ${setup ?? "none"}`,
    ...(worktreeDir ? [`Worktree folder: ${worktreeDir}`] : []),
  ];
}

export function asInitFlags(settings: WrittenSettings): string[] {
  return [
    ...Object.entries(gateCommandsOf(settings)).flatMap(([name, line]) => ["--gate", `${name}=${line}`]),
    ...(settings.setup ? ["--setup", settings.setup] : []),
    ...(settings.worktreeDir ? ["--worktree-dir", settings.worktreeDir] : []),
  ];
}
