// Which finishes are open to a plan.
import type { OpenPlan } from "../ledger/store.ts";
import { done, say } from "../system/cli.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { listed } from "../system/rules/text.ts";
import { hasRemote, isOnBase } from "../worktree/base_branch.ts";
import { pushRemoteOf } from "./remotes.ts";
import type { Choice } from "./rules/request.ts";

export async function requireAvailable(work: OpenPlan, choice: Choice | undefined): Promise<void> {
  if (!choice || (await choicesFor(work)).includes(choice)) return;
  if (isOnBase(work)) {
    const why = `the plan runs on its base, ${work.ledger.baseBranch}, so keep is the only finish`;
    throw new CliError(EXIT.refused, `Cannot finish with ${choice}: ${why}`, "dev-loop finish keep");
  }
  const why = `there is no remote named ${await pushRemoteOf(work)}`;
  throw new CliError(EXIT.refused, `Cannot open a pull request: ${why}`, "dev-loop finish");
}

export async function listChoices(work: OpenPlan, { landed }: { landed: boolean }): Promise<void> {
  if (landed) {
    say("Nothing is left to merge or push. `dev-loop finish merge` only cleans up.");
    return done("dev-loop finish merge", { choices: ["merge"], landed });
  }
  const mended = new Set(work.ledger.mendedMerges?.flatMap(({ files }) => files));
  if (mended.size > 0) say(`A merge was mended by hand, which no step's review has seen: ${listed([...mended])}`);
  const choices = await choicesFor(work);
  const commands = choices.map((choice) => `dev-loop finish ${choice}`);
  say(`The plan is ready to finish. A person chooses: ${commands.join(", ")}`);
  if (!isOnBase(work) && !choices.includes("pr")) {
    say(`A pull request needs a remote named ${await pushRemoteOf(work)}.`);
  }
  const hasPullRequest = choices.includes("pr") && (work.ledger.pushed ?? work.ledger.pullRequest) !== undefined;
  done(`dev-loop finish ${hasPullRequest ? "pr" : choices[0]}`, { choices, landed });
}

async function choicesFor(work: OpenPlan): Promise<Choice[]> {
  if (isOnBase(work)) return ["keep"];
  const canPush = await hasRemote(work.root, await pushRemoteOf(work));
  return canPush ? ["merge", "pr", "keep", "discard"] : ["merge", "keep", "discard"];
}
