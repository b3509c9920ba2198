// A diff fit for reading. Lockfiles and generated files are named, not pasted, and nothing else is ever cut.
import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { waiveCommand } from "../ledger/rules/objections.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { git, gitList } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";

const MAX_LINES = 20_000;
const MAX_BYTES = 2_000_000;
const GENERATED =
  /(?:^|\/)(?:package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|packages\.lock\.json|go\.sum|[^/]+\.(?:lock|lockb|lockfile))$|\.(?:min\.(?:js|css)|(?:js|css)\.map|pb\.go|generated\.\w+)$|_pb2\.py$/;

const DIFF = ["-c", "core.quotePath=false", "diff-tree", "-r", "--ignore-submodules=none"];

export interface Diff {
  paths: string[];
  /** Of `paths`, those that `diff` leaves out. */
  omitted: string[];
  diff: string;
}

export async function diffOf({ root, ledger }: OpenPlan, from: string, to: string): Promise<Diff> {
  const counts = (await gitList(root)`${DIFF} -z --numstat ${from} ${to}`).flatMap((entry) => {
    const [added, removed, ...name] = entry.split("\t");
    return name.join("\t") === ledger.planDoc
      ? []
      : [{ path: name.join("\t"), lines: Number(added) + Number(removed) || 0, binary: added === "-" }];
  });
  const paths = counts.map(({ path }) => path);
  const marks = `\0${await git(root, { input: paths.join("\0") })`check-attr -z --stdin linguist-generated`}`;
  const isMarked = (path: string): boolean =>
    ["set", "true"].some((value) => marks.includes(`\0${path}\0linguist-generated\0${value}\0`));
  const omitted = paths.filter((path) => GENERATED.test(path) || isMarked(path));

  const refuse = (limit: string): never => {
    const why = `Cannot review the change: its diff is over the limit of ${limit}. Split the step, mark generated files linguist-generated in .gitattributes, or a person waives the review`;
    throw new CliError(EXIT.person, why, waiveCommand({ key: "review" }));
  };
  // Renames count twice here, so this only spares reading a diff that is far too long.
  const lines = counts.reduce((sum, count) => sum + (omitted.includes(count.path) ? 0 : count.lines), 0);
  if (lines > 50 * MAX_LINES) refuse(`${MAX_LINES} lines`);

  const patches = async (...more: string[]): Promise<string[]> =>
    (await git(root)`${DIFF} -p -M -U5 ${from} ${to} ${more}`).split(/^(?=diff --git )/m);
  // An attribute can make git call source code binary. What really is binary has a NUL byte.
  const isSmall = (path: string): boolean =>
    existsSync(join(root, path)) && lstatSync(join(root, path)).size < MAX_BYTES;
  const maybeText = counts.filter(({ path, binary }) => binary && isSmall(path)).map(({ path }) => `:(literal)${path}`);
  const forced = maybeText.length > 0 ? await patches("--text", "--", ...maybeText.slice(0, 200)) : [];
  const left = [...omitted, ledger.planDoc].map((path) => `diff --git a/${path} b/${path}`);
  const diff = [...(await patches()), ...forced.filter((patch) => !patch.includes("\0"))]
    .filter((patch) => !left.includes(patch.slice(0, patch.indexOf("\n"))))
    .join("");
  if (diff.length > MAX_BYTES) refuse(`${MAX_BYTES} characters`);
  if (diff.split("\n").length > MAX_LINES) refuse(`${MAX_LINES} lines`);
  return { paths, omitted, diff };
}
