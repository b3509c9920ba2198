// One rule against slips: a line that looks like a step, a field or a setting, and was not read as one, is refused.
// A person would take it for what it looks like, and we would drop it without a word.
import { SETTING_KEYS } from "../../ledger/rules/settings.ts";
import { keyMeantBy } from "../../ledger/rules/settings_keys.ts";
import { oneLine } from "../../system/rules/text.ts";
import { fieldAt, readFields } from "./fields.ts";
import { headingText, type Outline, type PlanLine, STEP, type StepSection } from "./outline.ts";
import { isPlainlyCommand } from "./plain_command.ts";
import { type Problem, quoted } from "./problem.ts";

const AS_STEP = 'looks like a step but opens no step; write "### Step N — <title>" with a whole number, or reword it';
const AS_CHECK = 'would not run; write "- **Check**: `command`" on its own line in a step, or relabel it';
const AS_DEPENDENCY = 'would be missed; write "- **Depends on**: 1, 2" on its own line';
const AS_SETTING = 'would be ignored; settings must be the first thing in the file, between "---" lines';

export function unreadLines(found: Outline): Problem[] {
  if (found.sections.length === 0) return [];
  const refuse = (lines: PlanLine[], advice: string, newInputOnly?: true): Problem[] =>
    lines.map(({ number, text }) => ({ line: number, cause: `${quoted(text)} ${advice}`, newInputOnly }));
  const misheaded = nearHeadings(found);
  const lacking = lackingSteps(found).filter((line) => !misheaded.includes(line));
  const strays = strayHeadings(found, new Set([...misheaded, ...lacking]));
  return [
    ...refuse(misheaded, AS_STEP),
    ...refuse([...lacking, ...strays], AS_STEP, true),
    ...refuse(likeChecks(found), AS_CHECK, true),
    ...refuse(found.sections.flatMap(likeDependencies), AS_DEPENDENCY),
    ...refuse(likeSettings(found), AS_SETTING, true),
  ];
}

const SPELLED = /^(?:step|task) (?:one|two|three|four|five|six|seven|eight|nine|ten|[a-z]|[ivx]+) ?(?:[:.)—–]|- )/i;

/** `### Step 1.5` and `### Step two`, unless they are parts of their step. And `###Step 2` or `**Step 2**`, which are no headings. */
function nearHeadings({ lines, sections }: Outline): PlanLine[] {
  const idAt = new Map(sections.flatMap(({ id, heading, body }) => [heading, ...body].map((line) => [line, id])));
  return lines.filter((line, index) => {
    if (line.depth) {
      const digits = STEP.exec(headingText(line))?.[1]?.normalize("NFKC");
      return digits ? Number(digits) !== idAt.get(line) : !idAt.has(line) && SPELLED.test(headingText(line));
    }
    if (line.code || !STEP.test(oneLine(line.text))) return false;
    const next = lines.slice(index + 1, index + 3).find(({ text }) => text.trim())?.text ?? "";
    return /^\W*goal\W*:/i.test(next) || /^(?:#|\*\*[^*]+\*\*$)/.test(line.text.trim());
  });
}

/** Lines that announce a step which the plan lacks. */
function lackingSteps({ background, sections }: Outline): PlanLine[] {
  const ids = new Set(sections.map(({ id }) => id));
  const isLacking = (id: number | undefined): boolean => id !== undefined && !ids.has(id);
  // A step may number its own parts, which count from 1.
  const bodies = sections.map(({ body }) => body).filter((body) => !body.some((line) => announcedId(line) === 1));
  return [...background, ...bodies.flat()].filter((line) => isLacking(announcedId(line)));
}

/** A numbered heading beside the steps, and a step's field under a heading that opens none and is not `refused` yet. */
function strayHeadings({ background, sections }: Outline, refused: Set<PlanLine>): PlanLine[] {
  const steps = new Set(sections.map(({ heading }) => heading));
  const lines = [...background, ...steps].toSorted((a, b) => a.number - b.number);
  const headings = lines.flatMap((line, at) => (line.depth ? [{ line, at, depth: line.depth }] : []));
  return headings.flatMap(({ line, at, depth }, index) => {
    const [before, after] = [headings[index - 1], headings[index + 1]];
    if (steps.has(line) || refused.has(line)) return [];
    const isAmongSteps = [before, after].some((other) => other?.depth === depth && steps.has(other.line));
    if (isAmongSteps && NUMBERED.test(headingText(line))) return [line];
    // A phase that groups the steps below it may state a goal.
    if (after && steps.has(after.line) && after.depth > depth) return [];
    // `## Goal` is a section of the plan, but right after a step, or below the steps' level, it is a field.
    const mayBeField = depth > sections[0]!.heading.depth! || (isAmongSteps && before && steps.has(before.line));
    const fields = readFields(lines.slice(mayBeField ? at : at + 1, after?.at));
    const field = fields.find(
      ({ kind, value }) => kind === "goal" || (kind === "depends" && isAmongSteps && /^\W*(?:steps? )?\d/i.test(value)),
    );
    return field ? [field.line] : [];
  });
}

/** `Phase 2`, `2.`, or `Step` with its number left out. */
const NUMBERED = /^(?:\p{L}+ ?)?\d{1,3}(?:[.:)]|\s[-–—]|$)|^step(?::| [-–—] )/iu;
const HTML_TITLE = /^(?:<details[^<>]*> ?)?<(?:summary|h\d)>(?:<\w+>)?/;
const WORD_AND_NUMBER =
  /^[*_]{0,2}(?!sept?\b)(\p{L}{3,5})[ :#_-]{0,3}(\d{1,6})\b([*_]{0,2}(?:[:.)]| [-–—])[*_]{0,2} \S)?/iu;

/** The 2 of `### Step-2`, `### Setp 2`, or `Step 2 — Title` as plain text. "Sep 12" is a date. */
function announcedId(line: PlanLine): number | undefined {
  if (line.code) return undefined;
  const text = line.depth ? headingText(line) : oneLine(line.text).replace(HTML_TITLE, "");
  const [, word, digits, title] = WORD_AND_NUMBER.exec(text) ?? [];
  const isTitle = title || line.depth || HTML_TITLE.test(line.text.trim());
  return word && isTitle && keyMeantBy(word, ["step", "task"]) ? Number(digits) : undefined;
}

/** One capitalised word among marks and numbers, as in `✅ **Check 1**:`. A criterion's box opens no field. */
const LOOSE_LABEL = /^[^\p{L}:[]{0,20}(\p{Lu}\p{L}{3,5})[^\p{L}:]{0,10}:[*_]*(.*)/u;
const IN_MID_LINE = /(?:[^-] \*\*|[.,;|] )(Check)[*_]{0,2}:[*_]{0,2}(.*)/;

/** A Check outside every step, and a command behind a label that is misspelt or stands in mid-line. */
function likeChecks({ background, sections }: Outline): PlanLine[] {
  const { depth = 0, number } = sections[0]!.heading;
  // `## Checks` above or below the steps is a section of the plan.
  const isSection = (line: PlanLine): boolean => (line.depth ?? 9) < depth + Number(line.number < number);
  const outside = readFields(background).filter(({ kind, isDoubtful }) => kind === "check" && !isDoubtful);
  const mislabelled = sections
    .flatMap(({ body }) => body)
    .filter((line) => {
      const field = fieldAt(line);
      if (line.code || field?.kind === "check") return false;
      const [, word, value = ""] = (field ? IN_MID_LINE.exec(field.value) : LOOSE_LABEL.exec(line.text)) ?? [];
      return word && keyMeantBy(word, ["check"]) && (/^`[^`]+`\.?$/.test(value.trim()) || isPlainlyCommand(value));
    });
  return [...outside.map(({ line }) => line).filter((line) => !isSection(line)), ...mislabelled];
}

/** In a step's title, or in the middle of a line. */
function likeDependencies({ title, heading, body }: StepSection): PlanLine[] {
  const prose = (line: PlanLine): string => (fieldAt(line)?.value ?? line.text).replace(/`[^`]*`/g, "");
  const inMidLine = body.filter((line) => !line.code && /depends on[*_]*:/i.test(prose(line)));
  return /depends on\W+(?:steps? |#)?\d/i.test(title) ? [heading, ...inMidLine] : inMidLine;
}

const SETTING = new RegExp(`^(?:${SETTING_KEYS.join("|")}):(?: |$)`);

/** A setting in lines of YAML that open the file or follow a line of dashes, and a list of gates outside the steps. */
function likeSettings({ background, sections }: Outline): PlanLine[] {
  const lines = [...background, ...sections.flatMap(({ body }) => body)].toSorted((a, b) => a.number - b.number);
  let isInYaml = lines[0]?.number === 1;
  const inYaml = lines.filter(({ text, code }) => {
    isInYaml = !code && (/^(?:-{2,}|[–—]+-?)\s*$/.test(text) || (isInYaml && /^[\w-]+:(?: |$)|^\s+\S/.test(text)));
    return isInYaml && SETTING.test(text);
  });
  return [...inYaml, ...background.filter(({ text, code }) => !code && text.trimEnd() === "gates:")];
}
