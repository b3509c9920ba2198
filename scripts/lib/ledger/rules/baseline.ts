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
  if (!theirs || theirs.doubt || theirs.nonePassed) return ours?.known;
  const failures = { ...ours?.known?.failures };
  for (const [id, count] of Object.entries(theirs.failures)) {
    failures[id] = Math.max(failures[id] ?? 0, count - (ours?.fixed?.[id] ?? 0));
  }
  return { ...ours?.known, failures, ran: theirs.ran, doubt: undefined };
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

/** The base was measured again, and only what it still has is old. A run in which no test got going tells nothing. */
export function narrowBaseline(baseline: GateBaseline, { known: now }: GateBaseline): void {
  const { known } = baseline;
  if (!known || now?.doubt || (now?.nonePassed && !known.nonePassed)) return;
  const shared = Object.entries(known.failures)
    .map(([id, count]): [string, number] => [id, Math.min(count, now?.failures[id] ?? 0)])
    .filter(([, count]) => count > 0);
  baseline.known = now && { ...known, failures: Object.fromEntries(shared), nonePassed: now.nonePassed };
}

/** One id for each occurrence, so that a second failure of the same kind is a further one. */
export function failureIds({ failures }: Known): string[] {
  return Object.entries(failures).flatMap(([id, count]) => Array.from({ length: count }, (_, nth) => `${id}.${nth}`));
}
