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
    const stated = resolve(needs ?? []).filter((needed) => needed !== task);
    const steps = [...stated, ...resolve(partsNeed)].flatMap((needed) => stepOf.get(needed) ?? []);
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
