// What a step says, apart from how it is formatted. A formatter's rewrite or a ticked box leaves it the same.
import type { PlanStep } from "../../../../schema/plan.ts";
import { hash } from "../../system/rules/hash.ts";

export function stepContentHash({ id, title, check, dependsOn, text }: PlanStep): string {
  const lines = text.split("\n").slice(1);
  const words = lines.map((line) => line.trim().replace(/^(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\])?|^[-=|:#~ ]+/, ""));
  // Formatters also restyle the code in fences: quotes, semicolons, trailing commas, parentheses.
  const bare = (prose: string): string => prose.replace(/[\s*_\\`'";,()|]/g, "");
  return hash([id, bare(title), check, dependsOn, bare(words.join(""))]);
}
