// Someone's words as a step's title or goal, where they can open no field and no step.
import { oneLine } from "../../system/rules/text.ts";

export function asPlanLine(text: string): string {
  // The reader refuses what looks like a dependency in mid-line.
  return oneLine(text).replace(/(depends) (on(?:[*_]*:|\W+(?:steps? |#)?\d))/gi, "$1-$2");
}
