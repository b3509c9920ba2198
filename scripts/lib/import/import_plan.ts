// Turns any other plan into a draft of ours, with nothing dropped.
import { posix } from "node:path";
import { parseNewPlan } from "../plan/rules/parse.ts";
import { MAX_PLAN_BYTES, MAX_STEPS } from "../plan/rules/problem.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { clip, oneLine } from "../system/rules/text.ts";
import { asCode, blocksOf, headingOf } from "./blocks.ts";
import { type Data, jsonData, taggedData, yamlData } from "./data_sources.ts";
import { layOut } from "./draft.ts";
import type { ForeignPlan } from "./foreign_plan.ts";
import { readMarkdownPlan } from "./markdown_plan.ts";
import { renderDraft } from "./misreadings.ts";
import { readTaskList } from "./task_lists.ts";

export interface PlanSource {
  text: string;
  /** As the draft should name it. Absent for standard input. */
  path?: string;
  /** The names in its folder. A folder's name ends in a slash. */
  siblings?: string[];
}

export interface ImportedPlan {
  draft: string;
  steps: { id: number; title: string }[];
}

const SPEC_FILE =
  /^(?:(?:[\d.]+-)?(?:spec|proposal|design|requirements|research|context|data-model|quickstart|prd)\.md|plan\.md|prd\.txt|specs\/|contracts\/)$/i;
const GENERIC_TITLE =
  /^(?:implementation |execution )?(?:plan|tasks?|task list|todo|prd|実装計画|实施计划|实现计划)(?:[:：] *| [-—–] | for |$)/i;

export function importPlan(source: PlanSource): ImportedPlan {
  const name = source.path ?? "standard input";
  const refuse = (cause: string): CliError => new CliError(EXIT.usage, `Cannot import ${name}: ${cause}`);
  if (source.text.includes("\0")) throw refuse("it holds a NUL byte; save it as UTF-8 text");
  const plan = readForeignPlan(source.text.replace(/\r\n?/g, "\n"), name);
  const open = plan.tasks.filter(({ isDone }) => !isDone);
  if (plan.tasks.length === 0) {
    throw refuse(
      "it has no steps: no numbered headings, checkboxes or list of tasks. /plan-init can make a plan from it",
    );
  }
  if (open.length === 0) throw refuse("it has no steps left, since all of its work is ticked off");
  if (open.length > MAX_STEPS) throw refuse(`it is over the limit of ${MAX_STEPS} steps; split it`);

  const { title, background } = titled(plan, source.path);
  const draft = renderDraft(layOut(title, sourceNote(source), { ...plan, background }));
  if (Buffer.byteLength(draft) > MAX_PLAN_BYTES) {
    throw refuse(`its draft is over the limit of ${MAX_PLAN_BYTES} bytes; split it`);
  }
  const { steps } = parseNewPlan(draft);
  if (steps.length !== open.length || steps.some(({ check }) => check !== null)) {
    throw new Error(`The draft of ${name} does not read as it was written`);
  }
  return { draft, steps: steps.map(({ id, title }) => ({ id, title })) };
}

function readForeignPlan(text: string, name: string): ForeignPlan {
  const none = { background: [], tasks: [] };
  if (/\.jsonc?$/i.test(name) || /^\s*(?:\{\s*["/}]|\[\s*[{"])/.test(text)) return fromData(jsonData(text)) ?? none;
  if (/\.ya?ml$/i.test(name)) return fromData(yamlData(text)) ?? none;

  const [opening = "", frontMatter] = /^\s*---[ \t]*\n(?=[\w#])([^]*?)\n---[ \t]*(?:\n|$)/.exec(text) ?? [];
  const body = text.slice(opening.length);
  const blocks = blocksOf(body);
  const inFrontMatter = frontMatter ? fromYamlIfAny(frontMatter) : undefined;
  if (inFrontMatter) return { ...inFrontMatter, background: [...inFrontMatter.background, ...blocksOf(""), ...blocks] };

  const hasTags = blocks.some((block) => !block.isCode && /^\s*(?:<tasks>\s*)?<task[\s>]/.test(block.text));
  const looksLikeYaml = /^(?:- )?[\w-]+:(?: |$)/.test(
    blocks.find((block) => /^\s*[^\s#]/.test(block.text))?.text ?? "",
  );
  const asYaml = looksLikeYaml && !name.endsWith(".md") ? fromYamlIfAny(body) : undefined;
  const plan = (hasTags ? fromData(taggedData(body)) : asYaml) ?? readMarkdownPlan(blocks);
  // In a fence, its keys can never become our settings.
  return frontMatter ? { ...plan, background: [asCode(opening.trim()), ...plan.background] } : plan;
}

function fromData({ value, rest }: Data): ForeignPlan | undefined {
  const plan = readTaskList(value);
  return plan && { ...plan, background: [...plan.background, ...blocksOf(`\n${rest}`)] };
}

/** For text that need not be YAML at all. */
function fromYamlIfAny(text: string): ForeignPlan | undefined {
  try {
    return fromData(yamlData(text));
  } catch (error) {
    if (error instanceof CliError) return undefined;
    throw error;
  }
}

/** A title such as "Tasks" says nothing, so the name then comes from the file or its folder. */
function titled(plan: ForeignPlan, path = ""): Pick<ForeignPlan, "background"> & { title: string } {
  const heading = plan.background.find((block) => headingOf(block)?.depth === 1);
  const given = oneLine(plan.title ?? (heading && headingOf(heading)?.text) ?? "");
  const names = path
    .replace(/(?:\.plan)?\.\w+$/, "")
    .split("/")
    .reverse();
  const fromPath = names.find((part) => /^[\p{L}\p{N}]/u.test(part) && part.replace(GENERIC_TITLE, "") !== "");
  const chosen = clip(given.replace(GENERIC_TITLE, "") || oneLine(fromPath ?? "") || "Imported plan", 200);
  // "# Step 1: …" or "# Task 12: …" would open a step.
  const title = /^\P{L}*(?:step|task|ステップ)(?: ?#?\p{N}| \w)/iu.test(chosen) ? `Plan: ${chosen}` : chosen;
  const background = plan.background.flatMap((block) => {
    if (block !== heading) return [block];
    return block.text.trim() === `# ${title}` ? [] : [{ ...block, text: `> ${block.text}` }];
  });
  return { title, background };
}

function sourceNote({ path, siblings = [] }: PlanSource): string[] {
  if (!path) return [];
  const specs = siblings.filter((name) => SPEC_FILE.test(name) && name !== posix.basename(path));
  const items = specs.map((name) => `- \`${posix.join(posix.dirname(path), name)}\``);
  // The path of a file outside the repository means nothing to a colleague.
  const origin = posix.isAbsolute(path) ? [] : [`Imported from \`${path}\`.`];
  return items.length > 0 ? [...origin, "Read these, which lie beside it:", ...items] : origin;
}
