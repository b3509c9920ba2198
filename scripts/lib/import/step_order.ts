// Turns what tasks say they wait for into the dependencies of steps.
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import type { ForeignTask } from "./foreign_plan.ts";

const MAX_FORWARD_LINKS = 2000;

/** For each open task, the ids of the steps that it depends on. Steps count from 1. */
export function dependenciesOfSteps(tasks: ForeignTask[]): number[][] {
  const open = tasks.filter(({ isDone }) => !isDone);
  const stepOf = new Map(open.map((task, at) => [task, at + 1]));
  const resolve = resolver(tasks);
  const wanted = open.map((task, at) => {
    const { needs, partsNeed = [] } = task;
    const stated = resolve(task, needs ?? []).filter((needed) => needed !== task);
    const steps = [...stated, ...resolve(task, partsNeed)].flatMap((needed) => stepOf.get(needed) ?? []);
    const followsPrevious = at > 0 && stated.length === 0 && needs?.length !== 0;
    return { step: at + 1, steps: [...new Set(steps)], followsPrevious };
  });

  // Links to earlier steps form no circle by themselves. Any other link that would close one is left to the step's text.
  const dependencies = wanted.map(({ step, steps }) => new Set(steps.filter((needed) => needed < step)));
  const later = wanted.flatMap(({ step, steps }) =>
    steps.filter((needed) => needed > step).map((needed) => [step, needed] as const),
  );
  if (later.length > MAX_FORWARD_LINKS) {
    throw new CliError(
      EXIT.usage,
      `Cannot import: its tasks wait for later ones over ${MAX_FORWARD_LINKS} times; sort them first`,
    );
  }
  const implied = wanted.filter(({ followsPrevious }) => followsPrevious).map(({ step }) => [step, step - 1] as const);
  for (const [step, needed] of [...later, ...implied]) {
    if (later.length === 0 || !leadsTo(dependencies, needed, step)) dependencies[step - 1]!.add(needed);
  }
  return dependencies.map((ids) => [...ids].sort((a, b) => a - b));
}

/** Where the numbers start again in each section, an id names a task of the same section before any other. */
function resolver(tasks: ForeignTask[]): (asker: ForeignTask, ids: string[]) => ForeignTask[] {
  const placeOfTask = new Map(tasks.map((task, at) => [task, at]));
  const inPlan = tasksById(tasks);
  const inSeriesOf = new Map(
    seriesOf(tasks).flatMap((series) => {
      const byId = tasksById(series);
      return series.map((task) => [task, byId] as const);
    }),
  );
  return (asker, ids) => {
    const inSeries = inSeriesOf.get(asker)!;
    const find = (id: string): ForeignTask | undefined => inSeries.get(id) ?? inPlan.get(id);
    // "2.3" with no such part names task 2, and so does "T2".
    const placeOf = (id: string): number | undefined => {
      const task = find(id) ?? find(id.split(".")[0]!) ?? find(id.replace(/^t(?=\d)/, ""));
      return task && placeOfTask.get(task);
    };
    return ids.flatMap((id) => {
      const [first, last = first] = id.split("..").map(placeOf);
      return first === undefined || last === undefined ? [] : tasks.slice(first, last + 1);
    });
  };
}

/** An id names a task before it names a part of one. */
function tasksById(tasks: ForeignTask[]): Map<string, ForeignTask> {
  const ofParts = tasks.flatMap((task) => task.ids.map((id) => [id, task] as const));
  const ofTasks = tasks.map((task) => [task.ids[0] ?? "", task] as const);
  const byId = new Map([...ofParts.reverse(), ...ofTasks.reverse()]);
  byId.delete("");
  return byId;
}

/** A new series begins where an id comes round again. */
function seriesOf(tasks: ForeignTask[]): ForeignTask[][] {
  const series: ForeignTask[][] = [[]];
  const seen = new Set<string>();
  for (const task of tasks) {
    const [id = ""] = task.ids;
    if (seen.has(id)) {
      series.push([]);
      seen.clear();
    }
    if (id !== "") seen.add(id);
    series.at(-1)!.push(task);
  }
  return series;
}

function leadsTo(dependencies: Set<number>[], from: number, to: number): boolean {
  const reached = new Set([from]);
  for (const step of reached) for (const next of dependencies[step - 1]!) reached.add(next);
  return reached.has(to);
}
