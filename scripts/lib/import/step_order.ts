// Turns what tasks say they wait for into the dependencies of steps.
import type { ForeignTask } from "./foreign_plan.ts";

/** For each open task, the ids of the steps that it depends on. Steps count from 1. */
export function dependenciesOfSteps(tasks: ForeignTask[]): number[][] {
  const open = tasks.filter(({ isDone }) => !isDone);
  const stepOf = new Map(open.map((task, at) => [task, at + 1]));
  const resolve = resolver(tasks);
  const dependencies = open.map(() => new Set<number>());
  // A circle could never start, so the link that would close one is left to the step's text.
  const add = (step: number, needed: number | undefined): void => {
    if (needed && !leadsTo(dependencies, needed, step)) dependencies[step - 1]!.add(needed);
  };

  for (const [task, step] of stepOf) {
    for (const needed of resolve([...(task.needs ?? []), ...(task.partsNeed ?? [])])) add(step, stepOf.get(needed));
  }
  for (const [task, step] of stepOf) {
    const { needs } = task;
    const isStated = needs !== undefined && (needs.length === 0 || resolve(needs).some((needed) => needed !== task));
    if (!isStated) add(step, step - 1);
  }
  return dependencies.map((ids) => [...ids].sort((a, b) => a - b));
}

/** An id names a task before it names a part of one. "2.3" with no such part names task 2. */
function resolver(tasks: ForeignTask[]): (ids: string[]) => ForeignTask[] {
  const ofParts = tasks.flatMap(({ ids }, at) => ids.map((id) => [id, at] as const));
  const ofTasks = tasks.map(({ ids }, at) => [ids[0] ?? "", at] as const);
  const places = new Map([...ofParts.reverse(), ...ofTasks.reverse()]);
  places.delete("");
  const placeOf = (id: string): number | undefined => places.get(id) ?? places.get(id.split(".")[0]!);
  return (ids) =>
    ids.flatMap((id) => {
      const [first, last = first] = id.split("..").map(placeOf);
      return first === undefined || last === undefined ? [] : tasks.slice(first, last + 1);
    });
}

function leadsTo(dependencies: Set<number>[], from: number, to: number): boolean {
  const reached = new Set([from]);
  for (const step of reached) for (const next of dependencies[step - 1]!) reached.add(next);
  return reached.has(to);
}
