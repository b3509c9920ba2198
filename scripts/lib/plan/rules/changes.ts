// Compares plans as parsed, and keeps the plan file in step with the ledger.
import { isDeepStrictEqual } from "node:util";
import type { Ledger } from "../../../../schema/ledger.ts";
import type { Plan, PlanStep } from "../../../../schema/plan.ts";
import type { WrittenSettings } from "../../../../schema/settings.ts";
import { asWritten, frontMatterOf, SETTING_KEYS, settingsFrom } from "../../ledger/rules/settings.ts";
import { CODE_SPAN, type CodeBlock, markLines } from "./outline.ts";
import { withFrontMatter } from "./settings_files.ts";

/** The settings that `plan` states anew: otherwise than the accepted plan did, and otherwise than the ledger does. */
export function changedSettings(plan: Plan, accepted: Plan, ledger: Ledger): WrittenSettings {
  const wanted = asWritten(settingsFrom({ review: true }, plan.frontMatter));
  const known = [asWritten(settingsFrom(accepted.frontMatter)), asWritten(ledger)];
  // A draft states only what it cares about. In the plan file itself, a key that is gone was deleted.
  const isPlanFile = plan.frontMatter.progress !== undefined;
  const isStated = (key: string): boolean =>
    plan.frontMatter[key] !== undefined || (isPlanFile && accepted.frontMatter[key] !== undefined);
  const changed = SETTING_KEYS.filter(
    (key) => isStated(key) && !known.some((other) => isDeepStrictEqual(other[key], wanted[key])),
  );
  return Object.fromEntries(changed.map((key) => [key, wanted[key]]));
}

/** The steps of `plan` that say something which none of `known` says. */
export function changedSteps(plan: Plan, known: PlanStep[]): PlanStep[] {
  return plan.steps.filter((step) => !known.some((other) => other.id === step.id && saysTheSame(step, other)));
}

function saysTheSame(step: PlanStep, other: PlanStep): boolean {
  if (step.check !== other.check || !isDeepStrictEqual(step.dependsOn, other.dependsOn)) return false;
  // The wording leaves out punctuation, which in a glob is what counts.
  if (other.mayChange && !isDeepStrictEqual(step.mayChange ?? [], other.mayChange)) return false;
  const wording = ({ title, text }: PlanStep): string => wordingOf(text.replace(/.*/, () => `# ${title}`));
  return (step.title === other.title && step.text === other.text) || wording(step) === wording(other);
}

/** To the character, but for blank lines, spaces at a line's end and ticks in boxes. */
export function hasSameLines(text: string, other: string): boolean {
  const linesOf = (whole: string): string[] => {
    const lines = whole.split("\n").map((line) => line.trimEnd().replace(/^(\s*(?:[-*+]|\d+[.)]) )\[[xX]\]/, "$1[ ]"));
    return lines.filter((line) => line !== "");
  };
  return isDeepStrictEqual(linesOf(text), linesOf(other));
}

export function missingSteps(plan: Plan, accepted: Plan): PlanStep[] {
  const ids = new Set(plan.steps.map(({ id }) => id));
  return accepted.steps.filter(({ id }) => !ids.has(id));
}

/** The plan with today's settings and progress on top, and `added` steps below unless it has them already. */
export function refreshedPlanText(source: string, ledger: Ledger, added: PlanStep[] = []): string {
  const text = withFrontMatter(source, frontMatterOf(ledger));
  const missing = added.filter(({ id }) => !new RegExp(`^### Step ${id} — Follow up: `, "m").test(text));
  return missing.reduce((plan, step) => `${plan.trimEnd()}\n\n${step.text}\n`, text);
}

/** A quote's marks, then a bullet or a number with its checkbox, or a heading's marks. */
const LINE_MARKS = /^(?:> ?)*\s*(?:(?:[-*+]|\d+[.)])(?:\s+|$)(?:\[[ xX]\](?=\s|$))?|#{1,6}\s)?/;
/** A rule, a heading's underline, or the row under a table's header. */
const ONLY_MARKS = /^[-=*_|: \t]*$/;
const SPACE_BESIDE_CJK = /(?<=[\u3000-\u9fff\uff00-\uffef]) | (?=[\u3000-\u9fff\uff00-\uffef])/g;

/** What a piece of a plan says. Only what formatters are known to change is left out, so any other difference is an edit. */
export function wordingOf(markdown: string): string {
  const { lines, blocks } = markLines(markdown.split("\n"), 0);
  const texts = lines.map(({ text }) => text);
  const parts: string[][] = [];
  let proseStart = 0;
  for (const block of blocks.filter(({ fence }) => fence)) {
    const fenceStart = block.lines[0]?.number ?? 0;
    parts.push(proseWording(texts.slice(proseStart, fenceStart)), fenceWording(block));
    proseStart = fenceStart + block.lines.length;
  }
  return JSON.stringify([...parts, proseWording(texts.slice(proseStart))]);
}

/** Formatters restyle code too, so its spaces, quotes, separators and parentheses are left out. */
function fenceWording({ lines }: CodeBlock): string[] {
  const [opening = "", ...code] = lines.map(({ text }) => text);
  if (/^[\s>]*(?:```|~~~)/.test(code.at(-1) ?? "")) code.pop();
  if (/^\P{L}*(?:md|markdown)\b/iu.test(opening)) return proseWording(code);
  return [code.join("").replace(/(?<=[=:])\s*\||[\s'"\\;,()]/g, "")];
}

function proseWording(lines: string[]): string[] {
  const words = lines
    .filter((line) => !ONLY_MARKS.test(line))
    .map((line) => line.trim().replace(LINE_MARKS, ""))
    .map((line) => line.replace(/^\||\|$| #+$|(?<!\\)\\$/g, "").trim());
  // Splitting gives three parts for each code span: the text before it, its backticks, and the code, which is kept exactly.
  const parts = words.join(" ").split(CODE_SPAN);
  const withoutBackticks = parts.filter((_, index) => index % 3 !== 1);
  return withoutBackticks.map((part, index) => (index % 2 === 0 ? textWording(part) : part.trim()));
}

function textWording(text: string): string {
  return text
    .replace(/\\([\\*_#+<>[\]|~$&!-])|(?<=\d)\\([.)])/g, "$1$2") // Escapes that formatters add.
    .replace(/(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "*") // Either marks emphasis, except inside snake_case.
    .replace(/\*\*([^*:]{1,30})(?:\*\*:|:\*\*)/g, "$1:") // A label in bold.
    .replace(/\s+/g, " ")
    .replace(/ ?\| ?/g, "|") // A table's padding.
    .replace(/<(https?:[^<> ]+)>/g, "$1")
    .replace(SPACE_BESIDE_CJK, "")
    .trim();
}
