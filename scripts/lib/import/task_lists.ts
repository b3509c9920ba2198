// The reader of task lists that are data: Taskmaster, Ralph, Cursor's todos, GSD's tags, and any list like them.
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { asObject, type JsonObject } from "../toolchains/formats/json.ts";
import { blocksOf } from "./blocks.ts";
import type { ForeignPlan, ForeignTask } from "./foreign_plan.ts";
import { numberedOf } from "./numbering.ts";
import { STEP_WORD } from "./words.ts";

const LIST_KEY = /^(?:tasks?|todos?|(?:user_?)?stories|steps|phases|milestones|features|items|issues|tickets|plan)$/i;
const TITLE_KEYS = ["title", "name", "content", "subject", "task", "summary", "description"];
const GOAL_KEYS = ["goal", "objective", "done", "description"];
const NEEDS_KEY = /^(?:depends_?on|dependencies|deps|blocked_?by|needs|requires)$/i;
const CRITERIA_KEY = /criteria|^acceptance$|^sub_?tasks$|^tasks$/i;
const DONE_STATUS = /^(?:true|done|completed?|closed|finished|passed)$/i;
const GIVEN_UP = /^(?:cancell?ed|dropped|skipped|deferred|wont.?do)$/i;
const MAX_DEPTH = 30;

/** Undefined where the data holds no list of tasks. */
export function readTaskList(data: unknown): ForeignPlan | undefined {
  const lists = listsIn(data, "tasks", 0);
  // Taskmaster keeps a list for each tag.
  const [list = lists[0], ...otherLists] = lists.filter((items) => !items.map(asTask).every(isDone));
  if (!list) return undefined;
  const titleKey = firstText(asObject(data), ["title", "name", "project"]);
  return {
    title: titleKey && String(asObject(data)[titleKey]),
    background: blocksOf(linesOf(data, list).join("\n")),
    tasks: inOrder(list.map(asTask)).map(taskOf),
    passedOver: otherLists.flatMap(openTitles),
  };
}

function openTitles(list: unknown[]): string[] {
  const open = list.map(asTask).filter((task) => !isDone(task));
  return open.map((task) => textOf(task[firstText(task, TITLE_KEYS) ?? ""]));
}

function listsIn(value: unknown, key: string, depth: number): unknown[][] {
  if (Array.isArray(value)) {
    const isTasks =
      LIST_KEY.test(key) && value.length > 0 && value.every((item) => firstText(asTask(item), TITLE_KEYS));
    return isTasks ? [value] : [];
  }
  if (depth > 3) return [];
  const entries = Object.entries(asObject(value));
  // A list of "features" or "phases" beside the tasks only describes them.
  const isSure = ([name]: [string, unknown]): number => Number(/^(?:tasks|todos|user_?stories)$/i.test(name));
  return entries.toSorted((a, b) => isSure(b) - isSure(a)).flatMap(([name, inner]) => listsIn(inner, name, depth + 1));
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
    title: numbered && STEP_WORD.test(numbered.label) ? numbered.title : title,
    goal: isShortGoal ? goal : undefined,
    body: blocksOf(linesOf(Object.fromEntries(others)).join("\n")),
    isDone: isDone(task),
    ids: [(textOf(task.id) || (numbered?.id ?? title)).toLowerCase()],
    needs: needs === undefined ? undefined : [needs].flat().flatMap(idsNamedBy),
  };
}

/** An object without an id gives one that names no task, so that it does not pass for "waits for nothing". */
function idsNamedBy(need: unknown): string[] {
  const fields = asObject(need);
  if (Object.keys(fields).length > 0) return [textOf(fields.id ?? fields.taskId ?? fields.task_id).toLowerCase()];
  const text = textOf(need).toLowerCase();
  return text.match(/[^,\s][^,]*/g) ?? [];
}

/** Empty for anything but a scalar. */
function textOf(value: unknown): string {
  return typeof value === "string" || typeof value === "number" || typeof value === "boolean" ? String(value) : "";
}

/** Any data as a Markdown list, each text as it was written. `except` is left out. */
function linesOf(value: unknown, except?: unknown, depth = 0): string[] {
  if (value === except) return [];
  if (depth > MAX_DEPTH) {
    throw new CliError(EXIT.usage, `Cannot import: the data is nested over ${MAX_DEPTH} levels deep`);
  }
  if (Array.isArray(value)) return value.flatMap((item) => listItem("-", linesOf(item, except, depth + 1)));
  if (typeof value !== "object" || value === null) return textOf(value).trim() ? textOf(value).trim().split("\n") : [];

  return Object.entries(value).flatMap(([key, inner]) => {
    const isCriteria = CRITERIA_KEY.test(key) && Array.isArray(inner) && inner !== except;
    const lines = isCriteria
      ? inner.flatMap((item) => criterion(typeof item === "object" ? asObject(item) : { title: textOf(item) }, depth))
      : linesOf(inner, except, depth + 1);
    // The source's own numbers are not those of the draft, so they must not read as a "Depends on".
    const label = `- **${NEEDS_KEY.test(key) ? "waits for" : key}**:`;
    if (lines.length === 0) return [];
    return lines.length === 1 && typeof inner !== "object" ? [`${label} ${lines[0]}`] : [label, ...indented(lines)];
  });
}

function criterion(item: JsonObject, depth: number): string[] {
  const titleKey = firstText(item, TITLE_KEYS);
  const details = Object.fromEntries(Object.entries(item).filter(([key]) => key !== titleKey));
  const title = titleKey ? linesOf(item[titleKey]) : [""];
  return listItem(isDone(item) ? "- [x]" : "- [ ]", [...title, ...linesOf(details, undefined, depth + 1)]);
}

function listItem(bullet: string, [first, ...rest]: string[]): string[] {
  return first === undefined ? [] : [`${bullet} ${first}`, ...indented(rest)];
}

function indented(lines: string[]): string[] {
  return lines.map((line) => line && `  ${line}`);
}
