// Which failures a gate may have, and how that allowance moves with the branch.
import type { GateBaseline, GateResult, Known } from "../../../../schema/gates.ts";
import type { Ledger } from "../../../../schema/ledger.ts";

/** The gate's baseline, unless it was measured with another command or another setup. */
export function currentBaseline(ledger: Ledger, name: string): GateBaseline | undefined {
  const baseline = ledger.baseline.gates[name];
  const hasSameSetup = baseline?.setup === undefined || baseline.setup === ledger.setup;
  return baseline?.command === ledger.gateCommands[name] && hasSameSetup ? baseline : undefined;
}

/** The baseline's failures. During a merge, also those of the base's tip, unless this plan has fixed them. */
export function allowedFailures(ledger: Ledger, name: string): GateBaseline["known"] {
  const ours = currentBaseline(ledger, name);
  const theirs = ledger.merging?.baseline?.[name]?.known;
  if (!theirs || theirs.doubt) return ours?.known;
  const failures = { ...ours?.known?.failures };
  for (const [id, count] of Object.entries(theirs.failures)) {
    failures[id] = Math.max(failures[id] ?? 0, count - (ours?.fixed?.[id] ?? 0));
  }
  return { failures, ran: theirs.ran };
}

/** Moves the accepted HEAD. The baseline follows it: a failure that is gone may not come back. */
export function acceptHead(ledger: Ledger, commit: string, results: GateResult[]): void {
  ledger.head = commit;
  for (const { name, command, outcome, partial, known, ran } of results) {
    const before = currentBaseline(ledger, name);
    if (partial || outcome === "failed" || outcome === "skipped") continue;
    // One lucky pass does not clear a gate's old failures.
    if (outcome === "flaky" && before) continue;
    const fixed = { ...before?.fixed };
    for (const [id, count] of Object.entries(before?.known?.failures ?? {})) {
      const gone = count - (known?.failures[id] ?? 0);
      if (gone > 0) fixed[id] = (fixed[id] ?? 0) + gone;
    }
    const hasFixed = Object.keys(fixed).length > 0;
    ledger.baseline.gates[name] = { command, setup: ledger.setup, known, ran, fixed: hasFixed ? fixed : undefined };
  }
}

/** Whether `measured` has no failure beyond those of `baseline`. */
export function isWithin(measured: GateBaseline | undefined, baseline: GateBaseline | undefined): boolean {
  if (!measured || measured.known?.doubt) return false;
  const failures = Object.entries(measured.known?.failures ?? {});
  return failures.every(([id, count]) => count <= (baseline?.known?.failures[id] ?? 0));
}

/** The failures that two runs of a gate have in common. A green run has none, and one in doubt leaves all in doubt. */
export function sharedFailures(first: GateBaseline["known"], second: GateBaseline["known"]): GateBaseline["known"] {
  if (!first || !second) return undefined;
  if (first.doubt) return first;
  const failures: Record<string, number> = {};
  for (const [id, count] of Object.entries(second.failures)) {
    const shared = Math.min(count, first.failures[id] ?? 0);
    if (shared > 0) failures[id] = shared;
  }
  return { ...second, failures };
}

/** One id for each occurrence, so that a second failure of the same kind is a further one. */
export function failureIds({ failures }: Known): string[] {
  return Object.entries(failures).flatMap(([id, count]) => Array.from({ length: count }, (_, nth) => `${id}.${nth}`));
}
