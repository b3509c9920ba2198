// Sorts what a step does to its checks: what stops it, what its plan declared, and what goes to the reviewers.
import { hash } from "../../system/rules/hash.ts";
import { oneLine } from "../../system/rules/text.ts";
import { declaredIn } from "./declared.ts";
import { type FileTree, NOT_OURS, type Suspect, type Weakening } from "./finding.ts";
import { followGates, type Reach } from "./follow.ts";
import { gateChanges } from "./gate_changes.ts";
import { languageOf } from "./languages.ts";
import { addedSuppressions } from "./suppressions.ts";
import { testChanges } from "./test_changes.ts";

export interface Weakenings {
  stops: Weakening[];
  declared: Weakening[];
  suppressions: Weakening[];
}

export interface CheckedChange {
  changed: string[];
  before: FileTree;
  after: FileTree;
  gates: Record<string, string>;
  stepText: string;
}

export function isSource(file: string): boolean {
  return languageOf(file) !== undefined && !NOT_OURS.test(file);
}

export function reachOf({ before, after, gates }: CheckedChange): { before: Reach; after: Reach } {
  return { before: followGates(before, gates), after: followGates(after, gates) };
}

export function classifyWeakenings(step: CheckedChange, reach: ReturnType<typeof reachOf>): Weakenings {
  const { changed, before, after } = step;
  const changes = changed
    .filter(isSource)
    .map((file) => ({ file, before: before.read(file), after: after.read(file) }));
  const findings = [...testChanges(changes, after, reach), ...gateChanges(changed, step, reach)];
  const declared = declaredIn(step.stepText, findings);

  const seen = new Map<string, number>();
  const publish = ({ kind, file, line, message, identity }: Suspect): Weakening => {
    const id = hash([kind, file, identity]);
    seen.set(id, (seen.get(id) ?? 0) + 1);
    return { key: `${kind}:${hash([id, seen.get(id)], 6)}`, file, line, message: oneLine(message) };
  };
  return {
    stops: findings.filter((finding) => !declared.has(finding)).map(publish),
    declared: findings.filter((finding) => declared.has(finding)).map(publish),
    suppressions: addedSuppressions(changes).map(publish),
  };
}
