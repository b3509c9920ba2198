// Tells what kind of text a source is, and hands it to the reader for that kind.
import { CliError } from "../system/rules/cli_error.ts";
import { asCode, blocksOf } from "./blocks.ts";
import { type Data, jsonData, taggedData, yamlData } from "./data_sources.ts";
import type { ForeignPlan } from "./foreign_plan.ts";
import { readMarkdownPlan } from "./markdown_plan.ts";
import { readTaskList } from "./task_lists.ts";

const STARTS_AS_JSON = /^\s*(?:\{\s*["/}]|\[\s*[{"])/;
const STARTS_AS_YAML = /^(?:- )?[\w-]+:(?: |$)/;
const FRONT_MATTER = /^\s*---[ \t]*\n(?=(?:#.*\n)*[\w-]+:)([^]*?)\n---[ \t]*(?:\n|$)/;
const OPENS_TASK_TAG = /^\s*(?:<tasks>\s*)?<task[\s>]/;
const NO_PLAN: ForeignPlan = { background: [], tasks: [] };

export function readForeignPlan(text: string, path = ""): ForeignPlan {
  if (/\.jsonc?$/i.test(path) || STARTS_AS_JSON.test(text)) return fromData(jsonData(text)) ?? NO_PLAN;
  if (/\.ya?ml$/i.test(path)) return fromData(yamlData(text)) ?? NO_PLAN;

  const [opening = "", frontMatter] = FRONT_MATTER.exec(text) ?? [];
  const body = text.slice(opening.length);
  if (!frontMatter) return readBody(body, path);
  const listed = fromYamlIfAny(frontMatter);
  if (listed) return { ...listed, background: [...listed.background, ...blocksOf(`\n${body}`)] };
  const plan = readBody(body, path);
  // In a fence, its keys can never become our settings.
  return { ...plan, background: [asCode(opening.trim()), ...plan.background] };
}

function readBody(text: string, path: string): ForeignPlan {
  const blocks = blocksOf(text);
  const prose = blocks.filter(({ isCode }) => !isCode).map((block) => block.text);
  if (prose.some((line) => OPENS_TASK_TAG.test(line))) return fromData(taggedData(text)) ?? readMarkdownPlan(blocks);
  const firstLine = prose.find((line) => /^\s*[^\s#]/.test(line)) ?? "";
  const mayBeYaml = STARTS_AS_YAML.test(firstLine) && !path.endsWith(".md");
  return (mayBeYaml ? fromYamlIfAny(text) : undefined) ?? readMarkdownPlan(blocks);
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
