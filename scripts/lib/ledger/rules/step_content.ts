// A step's part of the fingerprint. Stored evidence depends on this hash, so the way it is made must not change.
import type { PlanStep } from "../../../../schema/plan.ts";
import { hash } from "../../system/rules/hash.ts";

/** It ignores punctuation, so it can miss an edit such as `a + b * c` to `(a + b) * c`. The revision covers those. */
export function stepContentHash({ id, title, check, dependsOn, text, revision }: PlanStep): string {
  const lines = text.split("\n").slice(1);
  const words = lines.map((line) => line.trim().replace(/^(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\])?|^[-=|:#~ ]+/, ""));
  const bare = (prose: string): string => prose.replace(/[\s*_\\`'";,()|]/g, "");
  const content = [id, bare(title), check, dependsOn, bare(words.join(""))];
  return hash(revision ? [...content, revision] : content);
}
