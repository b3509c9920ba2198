// For each of a person's decisions, what approving it would do. Nothing here changes a file or runs a project's command.
import type { DecisionName } from "../../scripts/lib/shell/decisions.ts";
import { ofAdopting, ofDiscarding, ofMerging, ofPullRequest, ofReplacing } from "./branch.ts";
import { ofRerunning, ofSaving, ofTrusting } from "./commands.ts";
import { has, type Request } from "./request.ts";
import { ofAmending, ofAnswering, ofDeferring, ofFindings, ofWaiving } from "./steps.ts";

export const CONSEQUENCES: Record<DecisionName, (request: Request) => string[] | Promise<string[]>> = {
  waive: ofWaiving,
  answer: ofAnswering,
  defer: ofDeferring,
  amend: ofAmending,
  install: ofInstalling,
  "finish merge": ofMerging,
  "finish pr": ofPullRequest,
  "finish discard": ofDiscarding,
  "recover --adopt": ofAdopting,
  "resume --trust": ofTrusting,
  "review --findings": ofFindings,
  "review-plan --continue": () => ["It allows more rounds of plan review. Each sends the plan to the reviewing model."],
  "init --replace": ofReplacing,
  "verify --rerun": ofRerunning,
  "detect --save": ofSaving,
  "(a verb held in a variable)": () => ["It may be any verb."],
  "finish (a choice held in a variable)": () => ["It may merge, push or discard the plan."],
};

function ofInstalling(request: Request): string[] {
  if (has(request, "--remove")) return ["It removes ~/.local/bin/dev-loop, and dev-loop's status line."];
  return ["It writes ~/.local/bin/dev-loop, and sets Claude Code's status line unless you have one."];
}
