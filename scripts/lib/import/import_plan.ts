// Turns any other plan into a draft of ours, with nothing dropped.
import { posix } from "node:path";
import { parseNewPlan } from "../plan/rules/parse.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { clip, oneLine } from "../system/rules/text.ts";
import { asCode, blocksOf, headingOf } from "./blocks.ts";
import { draftOf, type ForeignPlan } from "./draft.ts";
import { readMarkdownPlan } from "./markdown_plan.ts";
import { readJsonPlan, readTaggedPlan, readYamlPlan } from "./task_lists.ts";

interface PlanSource {
  text: string;
  /** As the draft should name it. Absent for standard input. */
  path?: string;
  /** The lines at which the steps begin, where the caller names them. */
  stepsAt?: number[];
}

const STARTS_AS_JSON = /^\s*(?:\{\s*["/}]|\[\s*[{"])/;
const FRONT_MATTER = /^\s*---[ \t]*\n(?=(?:#.*\n)*[\w-]+:)([^]*?)\n---[ \t]*(?:\n|$)/;
/** The whole of "Tasks", or the opening of "Implementation Plan: Tide table". */
const GENERIC_TITLE =
  /^(?:implementation |execution )?(?:plan|tasks?|task list|todo|prd|実装計画|实施计划|实现计划)(?:[:：] *| [-—–] | for |$)/i;
const OPENS_A_STEP = /^\P{L}*(?:step|task|ステップ)(?: ?#?\p{N}| \w)/iu;

export function importPlan(source: PlanSource): { draft: string; steps: { id: number; title: string }[] } {
  const name = source.path ?? "standard input";
  const refuse = (cause: string): CliError => new CliError(EXIT.usage, `Cannot import ${name}: ${cause}`);
  if (source.text.includes("\0")) throw refuse("it holds a NUL byte; save it as UTF-8 text");
  const plan = readForeignPlan({ ...source, text: source.text.replace(/\r\n?/g, "\n") });
  const open = plan.tasks.filter(({ isDone }) => !isDone);
  if (plan.tasks.length === 0) {
    throw refuse(
      "it has no steps that we can find. Name their lines with --steps-at, or let /plan-init make a plan of it",
    );
  }
  if (open.length === 0) throw refuse("it has no steps left, since all of its work is ticked off");

  // The path of a file outside the repository means nothing to a colleague.
  const origin = source.path && !posix.isAbsolute(source.path) ? `Imported from \`${source.path}\`.` : undefined;
  const draft = draftOf(withTitle(plan, source.path), origin);
  const { steps } = parseNewPlan(draft);
  if (steps.length !== open.length || steps.some(({ check }) => check !== null)) {
    throw new Error(`The draft of ${name} does not read as it was written`);
  }
  return { draft, steps: steps.map(({ id, title }) => ({ id, title })) };
}

function readForeignPlan({ text, path = "", stepsAt }: PlanSource): ForeignPlan {
  const [opening = "", frontMatter] = FRONT_MATTER.exec(text) ?? [];
  const body = text.slice(opening.length);
  const blocks = blocksOf(body, opening.split("\n").length);
  // In a fence, the keys of its front matter can never become our settings.
  const withFrontMatter = (plan: ForeignPlan): ForeignPlan =>
    opening ? { ...plan, background: [asCode(opening.trim()), ...plan.background] } : plan;
  if (stepsAt) return withFrontMatter(readMarkdownPlan(blocks, stepsAt));

  if (/\.jsonc?$/i.test(path) || STARTS_AS_JSON.test(text)) return readJsonPlan(text);
  if (/\.ya?ml$/i.test(path)) return readYamlPlan(text);
  const listed = tasksInYaml(frontMatter ?? (path.endsWith(".md") ? "" : text));
  if (listed) return frontMatter ? { ...listed, background: [...listed.background, ...blocks] } : listed;
  const hasTags = blocks.some((block) => /^\s*(?:<tasks>\s*)?<task[\s>]/.test(block.text)) && body.includes("</task>");
  return withFrontMatter(hasTags ? readTaggedPlan(body) : readMarkdownPlan(blocks));
}

/** For text that need not be YAML at all. A Markdown list is YAML too, so it must open with a key. */
function tasksInYaml(text: string): ForeignPlan | undefined {
  if (!/^(?:\s|#.*\n)*(?:- )?[\w-]+:\s/.test(text)) return undefined;
  try {
    const plan = readYamlPlan(text);
    return plan.tasks.length > 0 ? plan : undefined;
  } catch {
    return undefined;
  }
}

/** The plan with a title that says something. Its own title line stays in the background, unless the two are the same. */
function withTitle(plan: ForeignPlan, path = ""): ForeignPlan {
  const heading = plan.background.find((block) => headingOf(block)?.depth === 1);
  const given = oneLine(plan.title ?? (heading && headingOf(heading)?.text) ?? "").replace(GENERIC_TITLE, "");
  const name = clip(given || nameFromPath(path) || "Imported plan", 200);
  const title = OPENS_A_STEP.test(name) ? `Plan: ${name}` : name;
  const background = plan.background.flatMap((block) => {
    if (block !== heading) return [block];
    return block.text.trim() === `# ${title}` ? [] : [{ ...block, text: `> ${block.text}` }];
  });
  return { ...plan, title, background };
}

/** `changes/add-shelves/tasks.md` gives "add-shelves". */
function nameFromPath(path: string): string {
  const names = path.replace(/(?:\.plan)?\.\w+$/, "").split("/");
  return oneLine(names.findLast((name) => /^[\p{L}\p{N}]/u.test(name) && name.replace(GENERIC_TITLE, "") !== "") ?? "");
}
