// The reader of task lists that are data: Taskmaster, Ralph, Cursor's todos, GSD's tags, and any list like them.
import { parse, type ParseError, printParseErrorCode, visit } from "jsonc-parser";
import { Lexer, parseDocument } from "yaml";
import { CliError, EXIT, messageOf } from "../system/rules/cli_error.ts";
import { asObject, type JsonObject } from "../toolchains/formats.ts";
import { asCode, blocksOf } from "./blocks.ts";
import type { ForeignPlan, ForeignTask } from "./draft.ts";
import { numberedOf } from "./markdown_plan.ts";

const LIST_KEY = /^(?:tasks?|todos?|(?:user_?)?stories|steps|phases|milestones|features|items|issues|tickets|plan)$/i;
const TITLE_KEYS = ["title", "name", "content", "subject", "task", "summary", "description"];
const GOAL_KEYS = ["goal", "objective", "done", "description"];
const NEEDS_KEY = /^(?:depends_?on|dependencies|deps|blocked_?by|needs|requires)$/i;
const CRITERIA_KEY = /criteria|^acceptance$|^sub_?tasks$|^tasks$/i;
const DONE_STATUS = /^(?:true|done|completed?|closed|finished|passed)$/i;
const GIVEN_UP = /^(?:cancell?ed|dropped|skipped|deferred|wont.?do)$/i;
const TASK_TAG = /<(id|name|title|files|description|action|verify|done|depends_on)>([^]*?)<\/\1>/g;

export function readJsonPlan(text: string): ForeignPlan {
  const errors: ParseError[] = [];
  const data: unknown = parse(text, errors, { allowTrailingComma: true });
  if (errors[0]) throw broken("JSON", text, errors[0].offset, printParseErrorCode(errors[0].error));
  const comments: string[] = [];
  visit(text, { onComment: (offset, length) => void comments.push(text.slice(offset, offset + length)) });
  return planOf(data, comments.join("\n"));
}

/** Every scalar stays the text that it was, so that the id 1.10 is not 1.1. */
export function readYamlPlan(text: string): ForeignPlan {
  const document = parseDocument(text, { schema: "failsafe", prettyErrors: false });
  const [error] = document.errors;
  if (error) throw broken("YAML", text, error.pos[0], error.message);
  const comments = [...new Lexer().lex(text)].filter((token) => token.startsWith("#"));
  try {
    return planOf(document.toJS(), comments.length > 0 ? asCode(comments.join("\n")).text : "");
  } catch (cause) {
    throw broken("YAML", text, 0, messageOf(cause)); // An alias that leads nowhere, or to itself.
  }
}

/** The tags hold prose and code with a bare `<`, so this is no job for an XML parser. */
export function readTaggedPlan(text: string): ForeignPlan {
  const tasks: JsonObject[] = [];
  const rest = text.replace(/<task(\s[^<>]*)?>([^]*?)<\/task>/g, (_, attributes: string = "", content: string) => {
    const task: JsonObject = {};
    for (const [, name, , value] of attributes.matchAll(/([\w-]+)=(["'])(.*?)\2/g)) task[name!] = value;
    task.details = content.replace(TASK_TAG, (tag, name: string, value: string) => {
      if (name in task) return tag;
      task[name] = value;
      return "";
    });
    // A task that only asks a person something has no name.
    if (!task.name) task.title ||= /\S.*/.exec(content.replace(/<[^<>]*>/g, ""))?.[0] ?? "Untitled";
    tasks.push(task);
    return "";
  });
  return planOf({ tasks }, rest);
}

function broken(format: string, text: string, offset: number, cause: string): CliError {
  const line = text.slice(0, offset).split("\n").length;
  const message = `Cannot import: the ${format} is broken on line ${line} (${cause})`;
  return new CliError(EXIT.usage, message, undefined, { line });
}

/** `rest` is what the source holds beside its data: comments, or the Markdown around the tags. */
function planOf(data: unknown, rest: string): ForeignPlan {
  const lists = listsIn(data, "tasks");
  const openIn = (items: unknown[]): JsonObject[] => items.map(asTask).filter((task) => !isDone(task));
  // Taskmaster keeps a list for each tag.
  const [list = lists[0], ...otherLists] = lists.filter((items) => openIn(items).length > 0);
  const titleKey = firstText(asObject(data), ["title", "name", "project"]);
  return {
    title: titleKey && String(asObject(data)[titleKey]),
    background: blocksOf([...linesOf(data, list), "", rest].join("\n")),
    tasks: inOrder((list ?? []).map(asTask)).map(taskOf),
    passedOver: otherLists.flatMap(openIn).map((task) => taskOf(task).title),
  };
}

function listsIn(value: unknown, key: string): unknown[][] {
  if (Array.isArray(value)) {
    const isTasks =
      LIST_KEY.test(key) && value.length > 0 && value.every((item) => firstText(asTask(item), TITLE_KEYS));
    return isTasks ? [value] : [];
  }
  const entries = Object.entries(asObject(value));
  // A list of "features" or "phases" beside the tasks only describes them.
  const isSure = ([name]: [string, unknown]): number => Number(/^(?:tasks|todos|user_?stories)$/i.test(name));
  return entries.toSorted((a, b) => isSure(b) - isSure(a)).flatMap(([name, inner]) => listsIn(inner, name));
}

function asTask(item: unknown): JsonObject {
  return typeof item === "string" ? { title: item } : asObject(item);
}

/** The first of the keys that holds some text. */
function firstText(fields: JsonObject, keys: string[]): string | undefined {
  return keys.find((key) => typeof fields[key] === "string" && !/^(?:true|false|\s*)$/.test(fields[key]));
}

/** Where a task and its parts disagree, it is open. One with no state of its own is done when all its parts are. */
function isDone(task: JsonObject): boolean {
  if (isGivenUp(task)) return true;
  const parts = [task.tasks ?? task.subtasks ?? []].flat().map((part) => statedDone(asObject(part)));
  const own = statedDone(task);
  return own === undefined ? parts.length > 0 && parts.every(Boolean) : own && !parts.includes(false);
}

function isGivenUp({ status, state }: JsonObject): boolean {
  return GIVEN_UP.test(textOf(status ?? state));
}

/** Undefined where the task says nothing of its state. */
function statedDone(task: JsonObject): boolean | undefined {
  if (isGivenUp(task)) return true;
  // `done` may also hold the goal, and `completed` a date.
  const flags = [task.passes, task.done, task.completed].map(textOf).filter((flag) => /^(?:true|false)$/.test(flag));
  const signs = [textOf(task.status ?? task.state), ...flags].filter((sign) => sign !== "");
  return signs.length > 0 ? signs.every((sign) => DONE_STATUS.test(sign)) : undefined;
}

/** Ralph gives the order as a number. Other tools' priorities are words, and say nothing of order. */
function inOrder(tasks: JsonObject[]): JsonObject[] {
  const isNumbered = tasks.every(({ priority }) => /^\d+$/.test(textOf(priority)));
  return isNumbered ? tasks.toSorted((a, b) => Number(a.priority) - Number(b.priority)) : tasks;
}

function taskOf(task: JsonObject): ForeignTask {
  const title = textOf(task[firstText(task, TITLE_KEYS)!]);
  const numbered = numberedOf(title);
  const goalKey = firstText(task, GOAL_KEYS);
  const goal = goalKey ? textOf(task[goalKey]).trim() : "";
  const isShortGoal = goal !== "" && !goal.includes("\n") && goal.length < 1000;
  const others = Object.entries(task).filter(([key]) => !(isShortGoal && key === goalKey));
  const needs = Object.entries(task).find(([key]) => NEEDS_KEY.test(key))?.[1];
  return {
    title: numbered.label ? numbered.title : title,
    goal: isShortGoal ? goal : undefined,
    body: blocksOf(linesOf(Object.fromEntries(others)).join("\n")),
    isDone: isDone(task),
    id: (textOf(task.id) || (numbered.id ?? title)).toLowerCase(),
    needs: needs === undefined ? undefined : [needs].flat().flatMap(idsNamedBy),
  };
}

/** Each is an id, a list of ids in one text, or an object with an id. */
function idsNamedBy(need: unknown): string[] {
  if (need === null || need === "") return [];
  return textOf(asObject(need).id ?? need)
    .toLowerCase()
    .split(/, */);
}

/** Empty for anything but a scalar. */
function textOf(value: unknown): string {
  return typeof value === "string" || typeof value === "number" || typeof value === "boolean" ? String(value) : "";
}

/** Any data as a Markdown list, each text as it was written. `except` is left out. */
function linesOf(value: unknown, except?: unknown): string[] {
  if (value === except) return [];
  if (Array.isArray(value)) return value.flatMap((item) => listItem("-", linesOf(item, except)));
  if (typeof value !== "object" || value === null) return textOf(value).trim() ? textOf(value).trim().split("\n") : [];

  return Object.entries(value).flatMap(([key, inner]) => {
    const isCriteria = CRITERIA_KEY.test(key) && Array.isArray(inner) && inner !== except;
    const lines = isCriteria
      ? inner.flatMap((item) => criterion(typeof item === "object" ? asObject(item) : { title: textOf(item) }))
      : linesOf(inner, except);
    // The source's own numbers are not those of the draft, so they must not read as a "Depends on".
    const label = `- **${NEEDS_KEY.test(key) ? "waits for" : key}**:`;
    if (lines.length === 0) return [];
    return lines.length === 1 && typeof inner !== "object" ? [`${label} ${lines[0]}`] : [label, ...indented(lines)];
  });
}

function criterion(item: JsonObject): string[] {
  const titleKey = firstText(item, TITLE_KEYS);
  const details = Object.fromEntries(Object.entries(item).filter(([key]) => key !== titleKey));
  const title = titleKey ? linesOf(item[titleKey]) : [""];
  return listItem(isDone(item) ? "- [x]" : "- [ ]", [...title, ...linesOf(details)]);
}

function listItem(bullet: string, [first, ...rest]: string[]): string[] {
  return first === undefined ? [] : [`${bullet} ${first}`, ...indented(rest)];
}

function indented(lines: string[]): string[] {
  return lines.map((line) => line && `  ${line}`);
}
