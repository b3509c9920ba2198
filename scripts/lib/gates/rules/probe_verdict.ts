// What follows from the probes' facts: a warning each, or under `probes: stop` an objection.
import type { Objection } from "../../../../schema/gates.ts";
import type { Probe } from "../../../../schema/probes.ts";
import { hash } from "../../system/rules/hash.ts";

export function probeLine({ kind, message }: Probe): string {
  return `${kind}: ${message}`;
}

/** A waiver covers the file or the tests that the person saw, and no later ones. */
export function objectionTo({ kind, message, file, tests }: Probe): Objection {
  const subject = file ?? (tests && hash(tests.toSorted(), 6));
  return { key: subject ? `${kind}:${subject}` : kind, message };
}
