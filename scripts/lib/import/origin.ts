// What a draft says of where it came from: its title, its source, and the spec files beside that.
import { posix } from "node:path";
import { clip, oneLine } from "../system/rules/text.ts";
import { headingOf } from "./blocks.ts";
import type { ForeignPlan } from "./foreign_plan.ts";

const SPEC_DOCUMENT = /^(?:[\d.]+-)?(?:spec|proposal|design|requirements|research|context|data-model|quickstart)\.md$/i;
const OTHER_SPECS = ["plan.md", "prd.md", "prd.txt", "specs/", "contracts/"];
const GENERIC_WORDS = "plan|tasks?|task list|todo|prd|実装計画|实施计划|实现计划";
/** The whole of "Tasks", or the opening of "Implementation Plan: Tide table". */
const GENERIC_TITLE = new RegExp(
  `^(?:implementation |execution )?(?:${GENERIC_WORDS})(?:[:：] *| [-—–] | for |$)`,
  "i",
);
const OPENS_A_STEP = /^\P{L}*(?:step|task|ステップ)(?: ?#?\p{N}| \w)/iu;

/** The plan with a title that says something. Its own title line stays in the background, unless the two are the same. */
export function withTitle(plan: ForeignPlan, path = ""): ForeignPlan & { title: string } {
  const heading = plan.background.find((block) => headingOf(block)?.depth === 1);
  const given = oneLine(plan.title ?? (heading && headingOf(heading)?.text) ?? "").replace(GENERIC_TITLE, "");
  const name = clip(given || nameFromPath(path) || "Imported plan", 200);
  const title = OPENS_A_STEP.test(name) ? `Plan: ${name}` : name;
  const background = plan.background.flatMap((block) => {
    if (block !== heading) return [block];
    return block.text.trim() === `# ${title}` ? [] : [{ ...block, text: `> ${block.text}` }];
  });
  return { ...plan, title, background };
}

/** `changes/add-shelves/tasks.md` gives "add-shelves". */
function nameFromPath(path: string): string {
  const names = path.replace(/(?:\.plan)?\.\w+$/, "").split("/");
  return oneLine(names.findLast((name) => /^[\p{L}\p{N}]/u.test(name) && name.replace(GENERIC_TITLE, "") !== "") ?? "");
}

export function sourceNote(path: string, siblings: string[] = []): string[] {
  const isSpec = (name: string): boolean => SPEC_DOCUMENT.test(name) || OTHER_SPECS.includes(name.toLowerCase());
  const specs = siblings.filter((name) => isSpec(name) && name !== posix.basename(path));
  const items = specs.map((name) => `- \`${posix.join(posix.dirname(path), name)}\``);
  // The path of a file outside the repository means nothing to a colleague.
  const origin = posix.isAbsolute(path) ? [] : [`Imported from \`${path}\`.`];
  return items.length > 0 ? [...origin, "The details lie beside it:", ...items] : origin;
}
