// A plan, the real `claude` on the PATH, and a scripted model with a script for each step.
import { CLAUDE, claudeEnv, startModel } from "./_claude.ts";
import { withPlan } from "./_plan.ts";

export const shell = (command) => ({ tool: "Bash", input: { command } });
export const write = (file_path, content = "x\n") => ({ tool: "Write", input: { file_path, content } });
export const OVERLOADED = { status: 529, type: "overloaded_error" };
/** A turn that never comes. */
export const silence = () => new Promise(() => {});

/** The turns that take a step to its commit where review is off. */
export function doing(file) {
  return [write(file), shell("dev-loop gate && dev-loop commit")];
}

/** `steps` maps a step's id to its turns, over all its attempts. `run(flags, code)` gives the `--json` result. */
export function withRun({ steps = {}, agents = {}, ...options }, body) {
  return withPlan(options, async ({ box, work }) => {
    const marker = (id) => `/dev-loop:step</command-name>\n<command-args>${id}\n`;
    const lanes = Object.entries(steps).map(([id, turns]) => [marker(id), turns]);
    const model = await startModel({ agents: { ...Object.fromEntries(lanes), ...agents } });
    box.link("claude", CLAUDE);
    Object.assign(box.env, claudeEnv(model));
    const run = async (flags = "", code = 4, env = {}) => (await work.dl(`run --json ${flags}`, code, { env })).json;
    const requestsOf = (id) => model.requests.filter(({ lane }) => lane === marker(id));
    try {
      await body({ box, work, model, run, requestsOf });
      if (model.errors.length > 0) throw model.errors[0];
    } finally {
      await model.close();
    }
  });
}
