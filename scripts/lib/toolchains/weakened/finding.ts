// What the rules in this folder read, and what they report.

export interface Weakening {
  /** Short and shell-safe. It stays the same when lines move. */
  key: string;
  kind: WeakeningKind;
  file: string;
  line: number;
  message: string;
  /** Of the test or script. */
  name?: string;
  /** The finder of versions 0.1.0 and 0.2.0 was narrower, and may have let this pass. */
  isCoarse?: boolean;
}

export type WeakeningKind = "deleted-test" | "skip" | "only" | "expected-failure" | "gate-change" | "suppression";

/** A weakening before it has its key. */
export interface Suspect extends Omit<Weakening, "key"> {
  /** Tells it from others of its kind in its file. Holds no line number. Stored waivers depend on its form. */
  identity: unknown;
}

export interface Sides<T> {
  before: T;
  after: T;
}

/** One changed file's text. The side on which it does not exist is empty. */
export interface FileChange extends Sides<string> {
  file: string;
}

export function losesTest({ kind }: Weakening): boolean {
  return kind === "deleted-test" || kind === "skip";
}

export function weakeningLine({ file, line, message }: Weakening): string {
  return `${file}:${line}: ${message}`;
}
