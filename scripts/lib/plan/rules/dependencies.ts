// Reads "Depends on" values. What is not understood is refused, never dropped.
import { clip, oneLine } from "../../system/rules/text.ts";
import { MAX_STEPS, problem } from "./problem.ts";

const NONE = /^(?:none|nothing|no|no dependencies|n\/?a|nil|null|なし|無し|[-–—]+)?$/;
const FILLER = /steps?|tasks?|ステップ|\band\b|[#,;&+/、・と\s]/g;
const NAMES_A_STEP = /(?:\b(?:steps?|tasks?) ?|#)\d/;

/** With `strict` off the label may introduce prose, which is passed over unless it names a step. */
export function readDependencies(value: string, line: number, strict: boolean): number[] {
  const text = oneLine(value.normalize("NFKC")).toLowerCase();
  const ids: number[] = [];
  const rest = text
    .replace(/\([^()]*\)/g, (remark) => (NAMES_A_STEP.test(remark) || /[(, ]\d+[), ]/.test(remark) ? remark : ""))
    .replace(/[*_`[\]"]|[.。]$/g, "")
    .trim();
  if (NONE.test(rest)) return [];
  const left = rest.replace(
    /(\d+)(?: ?(?:[-–—~〜]|\.\.|to|through) ?(?:step |#)?(\d+))?/g,
    (whole, from, to = from) => {
      const length = Number(to) - Number(from) + 1;
      if (length < 1 || length > MAX_STEPS) return whole;
      ids.push(...Array.from({ length }, (_, offset) => Number(from) + offset));
      return "";
    },
  );
  if (ids.length > 0 && left.replace(FILLER, "") === "") return ids;
  if (!strict && !NAMES_A_STEP.test(text)) return [];
  throw problem(
    line,
    `cannot tell which steps "${clip(oneLine(value), 80)}" means; write ids such as "1, 2", or "none"`,
  );
}
