// Checks that steps and their dependencies form a graph that can be worked through.

interface Node {
  id: number;
  dependsOn: number[];
}

/** The first fault, and the step that has it. */
export function graphFault<T extends Node>(steps: T[]): { step: T; cause: string } | undefined {
  const byId = new Map<number, T>();
  for (const step of steps) {
    if (byId.has(step.id)) return { step, cause: `duplicate step id ${step.id}` };
    byId.set(step.id, step);
  }

  const cleared = new Set<number>();
  const path = new Set<number>();
  const firstFault = (among: (T | undefined)[]): ReturnType<typeof graphFault<T>> => {
    for (const step of among) {
      if (!step || cleared.has(step.id)) continue;
      const unknown = step.dependsOn.find((id) => !byId.has(id));
      if (unknown !== undefined) return { step, cause: `step ${step.id} depends on unknown step ${unknown}` };
      if (path.has(step.id)) {
        const cycle = [...path, step.id].slice([...path].indexOf(step.id));
        return { step, cause: `the steps form a dependency cycle: ${cycle.join(" → ")}` };
      }
      path.add(step.id);
      const fault = firstFault(step.dependsOn.map((id) => byId.get(id)));
      if (fault) return fault;
      path.delete(step.id);
      cleared.add(step.id);
    }
    return undefined;
  };
  return firstFault(steps);
}
