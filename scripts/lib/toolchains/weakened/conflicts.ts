// A merge that was mended by hand is judged against git's own result, which holds both sides of each conflict.
// Read as it is, that text has tests twice and JSON that does not parse. So it is read once as each side.
import type { ProjectFiles } from "../project_files.ts";
import type { Weakenings } from "./classify.ts";
import type { Sides, Weakening } from "./finding.ts";

export type MergeSide = "ours" | "theirs";

const CONFLICT = /^<{7} .*\n(?<ours>(?:(?!<{7} |={7}\n).*\n)*)={7}\n(?<theirs>(?:(?![<>]{7} ).*\n)*)>{7} .*\n?/gm;

/** The files before the change, with each conflict that it resolves as one side wrote it. */
export function asOneSide(
  { before, after }: Sides<ProjectFiles>,
  side: MergeSide,
  onConflict: () => void,
): ProjectFiles {
  const read = (path: string): string | undefined => {
    const text = before.read(path);
    const hasConflict = (version = ""): boolean => version.includes("<<<<<<< ") && version.search(CONFLICT) >= 0;
    if (!hasConflict(text) || hasConflict(after.read(path))) return text;
    onConflict();
    return text!.replace(CONFLICT, `$<${side}>`);
  };
  return { ...before, read };
}

/** A test is lost if either side had it. Anything else counts only if it is new to both. */
export function againstBothSides(ours: Weakenings, theirs: Weakenings): Weakenings {
  const combine = (list: keyof Weakenings): Weakening[] => {
    const isLostTest = ({ key }: Weakening): boolean => key.startsWith("deleted-test:");
    const ourKeys = new Set(ours[list].map(({ key }) => key));
    const theirKeys = new Set(theirs[list].map(({ key }) => key));
    return [
      ...ours[list].filter((found) => isLostTest(found) || theirKeys.has(found.key)),
      ...theirs[list].filter((found) => isLostTest(found) && !ourKeys.has(found.key)),
    ];
  };
  return { stops: combine("stops"), declared: combine("declared"), suppressions: combine("suppressions") };
}
