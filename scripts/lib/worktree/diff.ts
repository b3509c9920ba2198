// A diff fit for reading. Lockfiles and generated files are named, not pasted, and nothing else is ever cut.
import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { waiveCommand } from "../ledger/rules/objections.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { git, gitList } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { isLockfile } from "../toolchains/ecosystems.ts";

const MAX_LINES = 20_000;
const MAX_BYTES = 2_000_000;
const GENERATED = /\.(?:min\.(?:js|css)|(?:js|css)\.map|pb\.go|generated\.\w+)$|_pb2\.py$|\.lock(?:file)?$/;

const DIFF = ["diff-tree", "-r", "--ignore-submodules=none"];

interface Diff {
  paths: string[];
  /** Of `paths`, those that `diff` leaves out. */
  omitted: string[];
  diff: string;
}

interface ChangedFile {
  path: string;
  lines: number;
  binary: boolean;
}

export async function diffOf({ root, ledger }: OpenPlan, from: string, to: string): Promise<Diff> {
  const files = (await changedFiles(root, from, to)).filter(({ path }) => path !== ledger.planDoc);
  const paths = files.map(({ path }) => path);
  const omitted = await generatedAmong(root, paths);
  const shown = files.filter(({ path }) => !omitted.includes(path));
  // Renames count twice here, so this only spares reading a diff that is far too long.
  if (shown.reduce((sum, { lines }) => sum + lines, 0) > 50 * MAX_LINES) throw tooLong(`${MAX_LINES} lines`);

  const patches = [...(await patchesOf(root, from, to)), ...(await textMarkedBinary(root, from, to, shown))];
  const leftOut = [...omitted, ledger.planDoc].map((path) => `diff --git a/${path} b/${path}`);
  const diff = patches.filter((patch) => !leftOut.includes(patch.slice(0, patch.indexOf("\n")))).join("");
  if (diff.length > MAX_BYTES) throw tooLong(`${MAX_BYTES} characters`);
  if (diff.split("\n").length > MAX_LINES) throw tooLong(`${MAX_LINES} lines`);
  return { paths, omitted, diff };
}

async function changedFiles(root: string, from: string, to: string): Promise<ChangedFile[]> {
  const entries = await gitList(root)`${DIFF} -z --numstat ${from} ${to}`;
  return entries.map((entry) => {
    const [added, removed, ...name] = entry.split("\t");
    const binary = added === "-";
    return { path: name.join("\t"), lines: binary ? 0 : Number(added) + Number(removed), binary };
  });
}

/** Known by their names, or marked `linguist-generated` in .gitattributes. */
async function generatedAmong(root: string, paths: string[]): Promise<string[]> {
  const marks = `\0${await git(root, { input: paths.join("\0") })`check-attr -z --stdin linguist-generated`}`;
  const isMarked = (path: string): boolean =>
    ["set", "true"].some((value) => marks.includes(`\0${path}\0linguist-generated\0${value}\0`));
  return paths.filter((path) => isLockfile(path) || GENERATED.test(path) || isMarked(path));
}

async function patchesOf(root: string, from: string, to: string, ...more: string[]): Promise<string[]> {
  return (await git(root)`${DIFF} -p -M -U5 ${from} ${to} ${more}`).split(/^(?=diff --git )/m);
}

/** An attribute such as `*.js -diff` makes git call source code binary. What really is binary has a NUL byte. */
async function textMarkedBinary(root: string, from: string, to: string, files: ChangedFile[]): Promise<string[]> {
  const isSmall = (path: string): boolean => existsSync(path) && lstatSync(path).size < MAX_BYTES;
  const small = files.filter(({ path, binary }) => binary && isSmall(join(root, path)));
  if (small.length === 0) return [];
  const pathspecs = small.slice(0, 200).map(({ path }) => `:(literal)${path}`);
  const patches = await patchesOf(root, from, to, "--text", "--", ...pathspecs);
  return patches.filter((patch) => !patch.includes("\0"));
}

function tooLong(limit: string): CliError {
  const lines = [
    `Cannot review the change: its diff is over the limit of ${limit}.`,
    "Split it, or mark generated files linguist-generated in .gitattributes.",
    `A person can accept a step unreviewed with \`${waiveCommand({ key: "review" })}\``,
  ];
  return new CliError(EXIT.person, lines.join(" "), "dev-loop status");
}
