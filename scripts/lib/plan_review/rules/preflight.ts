// Which file paths a plan names, and whether the reviewer should check the plan against the code.
import type { Verification } from "../../../../schema/plan_review.ts";
import { plural } from "../../system/rules/text.ts";

const MAX_PATHS = 2000;
const LONGEST_PATH = 300;

/** What the look-up found. */
export interface ReviewedProject {
  root: string;
  /** The file that shows `root` to be a project. */
  marker?: string;
  found: string[];
  missing: string[];
  /** A path of three or more segments that exactly one file under `root` ends with. */
  deepMatch?: string;
}

/** Words that may be paths. Many are not ("and/or", "Node.js"); those are simply not found. */
export function pathsNamedIn(plan: string): string[] {
  const quoted = plan.match(/`[^`\n]*`/g) ?? []; // Only these can hold spaces.
  const words = [...quoted.map((span) => span.slice(1, -1)), ...plan.split(/[\s`'"*,;<>|()[\]{}]+/)]
    .filter((word) => word.length <= LONGEST_PATH && !word.includes("://") && !word.includes("\0"))
    .map((word) => word.replace(/[:#].*|[.!?]$/, "").replace(/^\.\//, ""));
  return [...new Set(words.filter((word) => /[^./]\/|\.\p{L}/u.test(word)))].slice(0, MAX_PATHS);
}

/** Whether a word is so plainly a path that its absence is worth a mention. */
export function isPlainlyPath(word: string): boolean {
  return word.includes("/") && !word.includes(" ") && /\.\p{L}\w{0,9}$/u.test(word);
}

export function isDeep(path: string): boolean {
  return path.split("/").filter(Boolean).length >= 3;
}

export function verificationFor(project: ReviewedProject | undefined): Verification {
  if (!project) return { on: false, why: "neither the plan nor the working folder is in a project" };
  const { root, marker, found, deepMatch } = project;
  if (marker) return { on: true, why: `${root} is a project (it has ${marker})` };
  if (found.length >= 2) return { on: true, why: `${found.length} paths that the plan names exist in ${root}` };
  if (deepMatch) return { on: true, why: `${deepMatch} matches exactly one file in ${root}` };
  const paths = plural(found.length, "path");
  return { on: false, why: `${root} has no project marker, and holds ${paths} that the plan names` };
}
