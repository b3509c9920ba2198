// All that is known of a plan at one moment. `step/snapshot.ts` gathers it, and `nextAction` decides on it.
import type { Objection } from "../../../../schema/gates.ts";
import type { Ledger } from "../../../../schema/ledger.ts";
import { CliError, EXIT, type ExitCode } from "../../system/rules/cli_error.ts";

/** The working files, with the plan file left out. */
export interface WorkingTree {
  hash: string;
  /** Paths that differ from HEAD. */
  changed: string[];
  /** New files that look like secrets or are very large. They are not in `hash` until a person waives them. */
  withheld: Objection[];
  /** Files on disk that git is told not to look at (skip-worktree). */
  skipWorktree: string[];
  /** A state in which `hash` cannot stand for the files. */
  unhashable?: Remedy;
}

/** `relink`: a rebase, with the same changes. `pulled`: steps that someone did in another clone. */
export type StrayKind = "undo" | "adopt" | "relink" | "pulled";

export interface Stray {
  head: string;
  kind: StrayKind;
}

export interface Snapshot {
  ledger: Ledger;
  branch: string | null;
  /** A merge or rebase that git has not finished. */
  operation?: "merge" | "rebase";
  /** HEAD, where the ledger has not accepted it, and what puts it right. */
  stray?: Stray;
  /** How the plan file differs from the accepted plan. */
  drift?: Remedy;
  tree: WorkingTree;
}

export function uncommittedPaths({ changed, withheld }: WorkingTree): string[] {
  return [...changed, ...withheld.map(({ message }) => message)];
}

/** Why something cannot go on, and the command that leads out. */
export interface Remedy {
  why: string;
  command: string;
  /** Files to edit first. With those, `command` may be the one that was just refused. */
  conflicts?: string[];
}

/** Refuses to do `what` until the remedy is applied. */
export function refusalUntil(what: string, remedy: Remedy, exit: ExitCode = EXIT.refused): CliError {
  const { why, command, conflicts } = remedy;
  return new CliError(exit, `Cannot ${what}: ${why}`, command, conflicts && { conflicts });
}
