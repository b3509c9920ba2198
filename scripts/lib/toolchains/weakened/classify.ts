// Sorts what a step does to its checks: what stops it, what its plan declared, and what goes to the reviewers.
import { hash } from "../../system/rules/hash.ts";
import { oneLine } from "../../system/rules/text.ts";
import { isManifest } from "../ecosystems.ts";
import { type ProjectFiles, THIRD_PARTY } from "../project_files.ts";
import { declaredIn } from "./declared.ts";
import type { Sides, Suspect, Weakening } from "./finding.ts";
import { gateChanges, projectSettingsChange } from "./gate_changes.ts";
import { languageOf } from "./languages.ts";
import type { Reach } from "./reach.ts";
import { mayHoldSettings } from "./settings.ts";
import { addedSuppressions } from "./suppressions.ts";
import { testChanges } from "./test_changes.ts";

export interface Weakenings {
  stops: Weakening[];
  declared: Weakening[];
  suppressions: Weakening[];
}

export interface CheckedChange {
  changed: string[];
  trees: Sides<ProjectFiles>;
  reach: Sides<Reach>;
  /** The path of dev-loop's own settings file. */
  settingsFile: string;
  stepText: string;
}

export function isSource(file: string): boolean {
  return languageOf(file) !== undefined && !THIRD_PARTY.test(file);
}

/** Whether a change to the file may stop a step even where no gate's command leads to it. */
export function mayHoldChecks(file: string): boolean {
  return (languageOf(file)?.home.test(file) ?? false) || mayHoldSettings(file) || isManifest(file);
}

export function classifyWeakenings({ changed, trees, reach, settingsFile, stepText }: CheckedChange): Weakenings {
  const sources = changed.filter(isSource).map((file) => ({
    file,
    before: trees.before.read(file) ?? "",
    after: trees.after.read(file) ?? "",
  }));
  const suspects = [
    ...testChanges(sources, trees.after, reach),
    ...gateChanges(changed, trees, reach),
    ...(changed.includes(settingsFile) ? projectSettingsChange(settingsFile, trees) : []),
  ];
  const declared = declaredIn(stepText, suspects);

  const occurrences = new Map<string, number>();
  const withKey = ({ kind, file, line, message, identity }: Suspect): Weakening => {
    const id = hash([kind, file, identity]);
    occurrences.set(id, (occurrences.get(id) ?? 0) + 1);
    return { key: `${kind}:${hash([id, occurrences.get(id)], 6)}`, file, line, message: oneLine(message) };
  };
  return {
    stops: suspects.filter((suspect) => !declared.has(suspect)).map(withKey),
    declared: suspects.filter((suspect) => declared.has(suspect)).map(withKey),
    suppressions: addedSuppressions(sources).map(withKey),
  };
}
