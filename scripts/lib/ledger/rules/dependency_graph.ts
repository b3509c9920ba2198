// Checks that steps and their dependencies form a graph that can be worked through.
import { listed } from "../../system/rules/text.ts";

interface Node {
  id: number;
  dependsOn: number[];
}

interface Fault<T> {
  step: T;
  cause: string;
}

/** Every duplicate id and unknown dependency, and the first cycle. */
export function graphFaults<T extends Node>(steps: T[]): Fault<T>[] {
  const faults: Fault<T>[] = [];
  const byId = new Map<number, T>();
  for (const step of steps) {
    if (byId.has(step.id)) faults.push({ step, cause: `duplicate step id ${step.id}` });
    else byId.set(step.id, step);
  }
  for (const step of steps) {
    const unknown = step.dependsOn.filter((id) => !byId.has(id));
    if (unknown.length > 0) faults.push({ step, cause: `step ${step.id} depends on unknown step ${listed(unknown)}` });
  }
  const cycle = firstCycle(byId);
  return cycle ? [...faults, cycle] : faults;
}

function firstCycle<T extends Node>(byId: Map<number, T>): Fault<T> | undefined {
  const cleared = new Set<number>();
  const path = new Set<number>();
  const search = (ids: Iterable<number>): Fault<T> | undefined => {
    for (const id of ids) {
      const step = byId.get(id);
      if (!step || cleared.has(id)) continue;
      if (path.has(id)) {
        const cycle = [...path, id].slice([...path].indexOf(id));
        return { step, cause: `the steps form a dependency cycle: ${cycle.join(" → ")}` };
      }
      path.add(id);
      const fault = search(step.dependsOn);
      if (fault) return fault;
      path.delete(id);
      cleared.add(id);
    }
    return undefined;
  };
  return search(byId.keys());
}
