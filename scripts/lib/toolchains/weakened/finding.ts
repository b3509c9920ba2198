// What the rules in this folder read, and what they report.
import { clip } from "../../system/rules/text.ts";

export interface Weakening {
  /** Short and shell-safe. It stays the same when lines move. */
  key: string;
  file: string;
  line: number;
  message: string;
}

export type WeakeningKind = "deleted-test" | "skip" | "only" | "expected-failure" | "gate-change" | "suppression";

/** A weakening before it has its key, and before the plan is asked whether it declares it. */
export interface Suspect extends Omit<Weakening, "key"> {
  kind: WeakeningKind;
  /** Tells it from others of its kind in its file. Holds no line number. */
  identity: unknown;
  /** What a plan may call it. */
  names: string[];
  /** A word that must accompany the file's name, where the finding is about a part of the file only. */
  topic?: string[];
}

export interface Sides<T> {
  before: T;
  after: T;
}

/** One changed file's text. The side on which it does not exist is empty. */
export interface FileChange extends Sides<string> {
  file: string;
}

/** The `topic` of a finding about one test. */
export const WORDS_FOR_TEST = ["test", "tests", "spec", "specs", "case", "cases", "suite"];

export function quotedName(name: string): string {
  return `"${clip(name, 100)}"`;
}
