// Decides whether a red gate is no worse than it was at baseline.
import { hash } from "../../system/rules/hash.ts";
import type { Reading } from "./read.ts";
import type { Failure } from "./reader.ts";

/** What the ledger keeps of a red run. */
interface KnownFailures {
  /** Hashed identity -> how often it occurred. */
  failures: Record<string, number>;
  ran?: number;
  doubt?: string;
}

interface Comparison {
  noWorse: boolean;
  fresh: Failure[];
  /** Set when something other than a new failure stands in the way. */
  why?: string;
}

export function toBaseline({ failures, ran, unreadableReason }: Reading): KnownFailures {
  const counts: Record<string, number> = {};
  for (const key of failures.map(({ id }) => hash(id))) counts[key] = (counts[key] ?? 0) + 1;
  return {
    failures: counts,
    ...(ran !== undefined && { ran }),
    ...(unreadableReason !== undefined && { doubt: unreadableReason }),
  };
}

/** With `partial`, it may run fewer tests, as a faster form of the gate does. */
export function compare(known: KnownFailures, now: Reading, options: { partial?: boolean } = {}): Comparison {
  const allowed = { ...known.failures };
  const fresh = now.failures.filter(({ id, formerId = id }) => {
    const key = hash(hash(id) in allowed ? id : formerId);
    const left = allowed[key] ?? 0;
    allowed[key] = left - 1;
    return left <= 0;
  });
  const why = objection(known, now, options.partial ?? false);
  return why === undefined ? { noWorse: fresh.length === 0, fresh } : { noWorse: false, fresh, why };
}

function objection(known: KnownFailures, now: Reading, partial: boolean): string | undefined {
  if (now.unreadableReason !== undefined) return now.unreadableReason;
  if (known.doubt !== undefined) return `at baseline, ${known.doubt}`;
  if (now.failures.length === 0) return "no failure could be read from its output";
  if (partial || known.ran === undefined || (now.ran ?? 0) >= known.ran) return undefined;
  return `it ran ${now.ran ?? 0} where the baseline ran ${known.ran}`;
}
