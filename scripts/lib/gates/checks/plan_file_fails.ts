// Objects to landing the plan file where a gate fails on it. The steps' gates ran with it set aside.
import { tryGit } from "../../system/git.ts";
import type { CheckInput, CheckOutput } from "./check.ts";

export async function planFileFails({ work, tree, results }: CheckInput): Promise<CheckOutput> {
  const { planDoc } = work.ledger;
  const minding = results.filter(({ mindsPlan }) => mindsPlan);
  if (minding.length === 0 || !(await tryGit(work.root)`cat-file -e ${tree.hash}:${planDoc}`).ok) return {};
  const ways = "Finish with --no-plan, or have its tool ignore .claude/";
  return {
    objections: minding.map(({ name }) => ({
      key: `plan-file:${name}`,
      message: `${name} fails on the plan file, ${planDoc}, and so would fail on the base. ${ways}.`,
    })),
  };
}
