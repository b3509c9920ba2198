// Which failures a gate may have, and how that allowance moves with the branch.
import type { GateBaseline, GateResult } from "../../../../schema/gates.ts";
import type { Ledger } from "../../../../schema/ledger.ts";

/** The baseline's failures. During a merge, also those of the base's tip, unless this plan has fixed them. */
export function allowedFailures({ baseline, merging }: Ledger, name: string): GateBaseline["known"] {
  const ours = baseline.gates[name];
  const theirs = merging?.baseline?.[name]?.known;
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
  for (const { name, command, outcome, partial, known } of results) {
    const before = ledger.baseline.gates[name];
    if (partial || outcome === "failed" || outcome === "skipped") continue;
    // One lucky pass does not clear a gate's old failures.
    if (outcome === "flaky" && before) continue;
    const fixed = { ...before?.fixed };
    for (const [id, count] of Object.entries(before?.known?.failures ?? {})) {
      const gone = count - (known?.failures[id] ?? 0);
      if (gone > 0) fixed[id] = (fixed[id] ?? 0) + gone;
    }
    ledger.baseline.gates[name] = { command, known, fixed: Object.keys(fixed).length > 0 ? fixed : undefined };
  }
}

/** Whether `measured` has no failure beyond those of `baseline`. */
export function isWithin(measured: GateBaseline | undefined, baseline: GateBaseline | undefined): boolean {
  const failures = Object.entries(measured?.known?.failures ?? {});
  return (
    !!measured &&
    !measured.known?.doubt &&
    failures.every(([id, count]) => count <= (baseline?.known?.failures[id] ?? 0))
  );
}
