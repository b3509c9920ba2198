// One round: says where the plan goes and what the reviewer may read, then asks it.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { PlanReport, type PlanRound, type Verification } from "../../../schema/plan_review.ts";
import { ask, type Backend, CLIENTS, isLostThread } from "../models/ask.ts";
import { codexSandboxStarts } from "../models/codex.ts";
import { say } from "../system/cli.ts";
import { isOnPath } from "../system/process.ts";
import { hash } from "../system/rules/hash.ts";
import { findProject } from "./project.ts";
import { type ReviewedProject, verificationFor } from "./rules/preflight.ts";
import { planReviewPrompt } from "./rules/prompt.ts";
import type { Version } from "./rules/render.ts";
import { loopFolderOf } from "./store.ts";

const SANDBOX_TRIAL_MS = 15_000;

interface Options {
  reviewer: Backend;
  timeoutMs: number;
  retry: string;
}

/** A plan that has gone to Claude never moves to another service unasked. */
export function defaultReviewer(last: PlanRound | undefined): Backend {
  return last?.reviewer === "claude" || (!isOnPath("codex") && isOnPath("claude")) ? "claude" : "codex";
}

export async function runRound(plan: Version, rounds: PlanRound[], options: Options): Promise<PlanRound> {
  const { reviewer, timeoutMs, retry } = options;
  const started = Date.now();
  const project = findProject(plan);
  const verification = await preflight(project, options, loopFolderOf(plan.path));
  const verified = verification.on ? project : undefined;
  if (isOnPath(reviewer)) {
    const instead = isOnPath("codex") ? "" : "Codex is not installed, so headless Claude reviews. ";
    const files = verified ? ", with any files that it reads" : "";
    say(`${instead}The plan ${plan.path} goes to ${CLIENTS[reviewer].name}${files}.`);
    say(`Codebase verification is ${verification.on ? "on" : "off"}: ${verification.why}.`);
  }

  // A client sends its working folder's instruction files along, so without verification it starts in an empty one.
  const cwd = verified?.root ?? join(loopFolderOf(plan.path), "empty");
  mkdirSync(cwd, { recursive: true });
  const prompt = planReviewPrompt(plan.text, rounds, verified);
  const request = { backend: reviewer, cwd, prompt, schema: PlanReport, timeoutMs, started, retry };
  const last = rounds.at(-1);
  const { reply, thread, tokens } = await ask({
    ...request,
    thread: last?.reviewer === reviewer ? last.thread : undefined,
  }).catch((error: unknown) => {
    if (!isLostThread(error)) throw error;
    say("The reviewer's thread could not be resumed. A new one carries the earlier issues.");
    return ask(request);
  });
  return { reviewer, thread, tokens, planHash: hash(plan.text), verification, report: reply };
}

async function preflight(
  project: ReviewedProject | undefined,
  options: Options,
  scratch: string,
): Promise<Verification> {
  const verification = verificationFor(project);
  if (!project || !verification.on || options.reviewer !== "codex") return verification;
  const deadline = Date.now() + Math.min(SANDBOX_TRIAL_MS, options.timeoutMs);
  if (await codexSandboxStarts({ cwd: project.root, scratch, deadline })) return verification;
  return {
    on: false,
    why: "Codex's sandbox cannot start here (try `codex sandbox -- true`); --with claude needs none",
  };
}
