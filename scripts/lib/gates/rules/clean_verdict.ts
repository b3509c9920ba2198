// Decides what it means that gates which pass in the worktree are red in the clean checkout: the fault of the commit,
// or of a checkout that lacks a setup or a secret.
import type { Objection } from "../../../../schema/gates.ts";
import { listed } from "../../system/rules/text.ts";
import { compare, toBaseline } from "../../toolchains/failures/compare.ts";
import { failureExcerpt } from "../../toolchains/failures/excerpt.ts";
import type { Reading } from "../../toolchains/failures/read.ts";
import { looksLikeSecret } from "../../worktree/rules/withheld_files.ts";
import { isInstalled, namedIn } from "./ignored_kinds.ts";

export interface CleanFailure {
  name: string;
  log: string;
  red?: { why: string; output: string; reading: Reading };
  /** The plan's base fails this gate in the clean checkout too. */
  isRedOnBase: boolean;
  onBase?: { output: string; reading: Reading };
  /** The gate passed in the worktree when the plan began. */
  wasGreen: boolean;
}

interface Facts {
  failures: CleanFailure[];
  /** The worktree's ignored files that the clean checkout lacks. */
  missing: string[];
  /** The ignored files that were written by hand during the step, or the plan. */
  suspects: string[];
  hasSetup: boolean;
}

interface CleanVerdict {
  objections?: Objection[];
  unchecked?: string;
}

export function cleanVerdict(facts: Facts): CleanVerdict {
  const excused = facts.failures.filter((failure) => isExcused(failure, facts));
  const objections = facts.failures.filter((failure) => !excused.includes(failure));
  const why = `the base fails ${listed(excused.map(({ name }) => name))} there too. ${mendFor(excused, facts)}`;
  return {
    objections: objections.map((failure) => objectionTo(failure, facts)),
    unchecked: excused.length > 0 ? uncheckedBecause(why) : undefined,
  };
}

/** A red base excuses only if the checkout is the cause. In a new project, the base is red because it has no tests yet. */
function isExcused({ isRedOnBase, onBase, red }: CleanFailure, facts: Facts): boolean {
  const { failures, missing, suspects, hasSetup } = facts;
  const baseNeedsWorktree = failures.some((failure) => failure.isRedOnBase && failure.wasGreen);
  // Beside a setup, a package that was installed by hand is one that the manifest lacks.
  const lacksPackages = missing.some(isInstalled) && !(hasSetup && suspects.some(isInstalled));
  const isCauseKnown = baseNeedsWorktree || lacksPackages;
  if (!isRedOnBase || !(isCauseKnown || missing.some(looksLikeSecret))) return false;

  // A base that lacks a secret does not excuse a test that lacks a file which the plan has made.
  const neededByBase = namedIn(onBase?.output ?? "", suspects);
  const ownFiles = suspects.filter((path) => !isSupplied(path) && !neededByBase.includes(path));
  if (ownFiles.length === 0 || !red) return true;
  const isReadable = onBase && !red.reading.unreadableReason && !onBase.reading.unreadableReason;
  if (isReadable) return compare(toBaseline(onBase.reading), red.reading).fresh.length === 0;
  return isCauseKnown && namedIn(red.output, ownFiles).length === 0;
}

/** What a setup or `.worktreeinclude` should supply, since it does not belong in a commit. */
function isSupplied(path: string): boolean {
  return isInstalled(path) || looksLikeSecret(path);
}

function mendFor(excused: CleanFailure[], { missing, hasSetup }: Facts): string {
  const named = namedIn(excused.map(({ red }) => red?.output).join("\n"), missing);
  const files = [...new Set([...missing.filter(looksLikeSecret), ...named.filter((path) => !isInstalled(path))])];
  const include = `list ${listed(files, 5) || "the ignored files that the gates need"} in .worktreeinclude, which copies from the main checkout`;
  const setup = hasSetup
    ? "have the setup command install all that the gates need"
    : "give the plan a setup command (`setup:` in its front matter, then `dev-loop amend`)";
  const lacksPackages = missing.some((path) => path.endsWith("/"));
  const way = files.length > 0 && !lacksPackages ? include : `${setup}, and ${include}`;
  return `To mend that, ${way}. Log: ${excused[0]?.log}`;
}

function objectionTo({ name, log, red }: CleanFailure, { missing, suspects }: Facts): Objection {
  const fails = `${name} passes in the worktree, but fails in a clean checkout of the same files (${red?.why})`;
  return {
    key: `clean-checkout:${name}`,
    message: `${fails}. ${likelyCause(red?.output, suspects, missing)} Log: ${log}`,
  };
}

function likelyCause(output = "", suspects: string[], missing: string[] = []): string {
  const mentioned = namedIn(output, [...new Set([...suspects, ...missing])]);
  // A file says more than the folder that holds it.
  const named = mentioned.filter(
    (path) => !(path.endsWith("/") && mentioned.some((file) => file !== path && file.startsWith(path))),
  );
  const likely = [named, suspects, missing].find((paths) => paths.length > 0);
  if (!likely) return "It may rely on a package that no manifest lists, or on a file outside the repository.";
  const ways = "Commit them, have the setup or a gate make them, or do without; a secret goes in .worktreeinclude";
  return `It likely relies on files that git ignores: ${listed(likely, 5)}. ${ways}.`;
}

/** A formatter that mends the files and then passes has not passed on the commit. */
export function rewrittenVerdict(paths: string[]): CleanVerdict {
  const cause = `the gates pass in a clean checkout only by rewriting files: ${listed(paths, 20)}`;
  const ways = "Commit them as the gates leave them, or take them out of git and ignore them";
  return { objections: [{ key: "clean-checkout:files", message: `${cause}. ${ways}.` }] };
}

/** For a setup command that fails in the clean checkout. */
export function setupVerdict(
  output: string,
  { suspects, failsOnBase }: { suspects: string[]; failsOnBase: boolean },
): CleanVerdict {
  const printed = ["It printed:", ...failureExcerpt(output)].join("\n    ");
  if (failsOnBase) {
    const way = "To mend that, have it work in a fresh clone, with the files that .worktreeinclude lists";
    return { unchecked: uncheckedBecause(`the setup fails there, on the base too. ${way}. ${printed}`) };
  }
  const fails = "the setup works on the base, but fails in a clean checkout of these files";
  return {
    objections: [{ key: "clean-checkout:setup", message: `${fails}. ${likelyCause(output, suspects)} ${printed}` }],
  };
}

export function uncheckedBecause(why: string): string {
  return `the commit could not be checked in a clean checkout, so the worktree's result counts: ${why}`;
}
