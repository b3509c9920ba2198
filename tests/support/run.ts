// A plan, the real `claude` on the PATH, and a scripted model with a script for each step.
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CLAUDE, claudeEnv, startModel, textOf } from "./claude.ts";
import { withPlan } from "./plan.ts";
import { readsPacket } from "./review.ts";

/** One folder of plugin data for a file's tests, so that each hook is compiled once. */
const pluginData = mkdtempSync(join(tmpdir(), "dl-data-"));
process.on("exit", () => rmSync(pluginData, { recursive: true }));

export const shell = (command) => ({ tool: "Bash", input: { command } });
export const write = (file_path, content = "x\n") => ({ tool: "Write", input: { file_path, content } });
export const OVERLOADED = { status: 529, type: "overloaded_error" };
export const FREE = "- **Depends on**: none";
export const many = (turn) => Array.from({ length: 12 }, () => turn);
/** A turn that never comes. */
export const silence = () => new Promise(() => {});

/** The turns that take a step to its commit where review is off. */
export function doing(file) {
  return [write(file), shell("dev-loop gate && dev-loop commit")];
}

/** Launches the one reviewer that `dev-loop gate` has just asked for. */
export function launchReviewer({ body }) {
  const prompt = textOf(body.messages)
    .match(/Your \S+ review packet.*/g)
    .at(-1);
  return { tool: "Agent", input: { description: "review", subagent_type: "dev-loop:dev-reviewer", prompt } };
}

/** The turns that take the edits in the tree through the gates and one reviewer to a commit. */
export const REVIEW_AND_COMMIT = [shell("dev-loop gate"), launchReviewer, shell("dev-loop commit")];

/** The `agents` option for reviewers who give these lists of findings, one after another. */
export function reviewersWhoFind(perspective, ...lists) {
  const turns = lists.flatMap((findings) => [readsPacket, JSON.stringify({ perspective, findings })]);
  return { "review packet is the file": turns };
}

/** `steps` maps a step's id to its turns, over all its attempts. `run(flags, code)` gives the `--json` result. */
export function withRun({ steps = {}, agents = {}, ...options }, body) {
  return withPlan(options, async ({ box, repo, work }) => {
    const marker = (id) => `/dev-loop:step</command-name>\n<command-args>${id}\n`;
    const lanes = Object.entries(steps).map(([id, turns]) => [marker(id), turns]);
    const model = await startModel({ agents: { ...Object.fromEntries(lanes), ...agents } });
    const plugins = box.at("home", ".claude", "plugins");
    mkdirSync(plugins.dir, { recursive: true });
    symlinkSync(pluginData, plugins.path("data"));
    box.link("claude", CLAUDE);
    Object.assign(box.env, claudeEnv(model));
    const run = async (flags = "", code = 4, env = {}) =>
      (await work.dl(`run --json ${flags}`, code, { env, timeout: 600_000 })).json;
    const requestsOf = (id) => model.requests.filter(({ lane }) => lane === marker(id));
    try {
      await body({ box, repo, work, model, run, requestsOf });
      if (model.errors.length > 0) throw model.errors[0];
    } finally {
      await model.close();
    }
  });
}
