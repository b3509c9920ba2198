// A plan, the real `claude` on the PATH, and a scripted model with a script for each step.
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CLAUDE, claudeEnv, startModel } from "./claude.ts";
import { withPlan } from "./plan.ts";

/** One folder of plugin data for a file's tests, so that each hook is compiled once. */
const pluginData = mkdtempSync(join(tmpdir(), "dl-data-"));
process.on("exit", () => rmSync(pluginData, { recursive: true }));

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
    const plugins = box.at("home", ".claude", "plugins");
    mkdirSync(plugins.dir, { recursive: true });
    symlinkSync(pluginData, plugins.path("data"));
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
