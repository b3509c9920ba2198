#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Propose gates and a setup command for this project, and save them for all of its plans.
//
// Usage: dev-loop detect
//        dev-loop detect --save [--gate NAME=COMMAND]... [--setup COMMAND] [--worktree-dir DIR]
//
// It reads the manifests at the top of the repository and up to two folders down, and runs none of their commands.
// It leaves out whatever watches, fixes or publishes. A lint script that fixes becomes the `fix` of its checking form.
// Without --save it changes nothing.
//
//   --save   add to .dev-loop.yml what the proposal has and the file lacks. With --gate, --setup or --worktree-dir,
//            set those instead. The rest of the file stays, with its comments.
//
// JSON: the proposal as gates and fixes (name to command), setup and worktreeDir (each may be null); uncovered (the
// manifests that no proposed gate covers); warnings; settings (what .dev-loop.yml holds, or null).
import { join, relative } from "node:path";
import type { WrittenSettings } from "../schema/settings.ts";
import { DRAFT, WORKTREES } from "./lib/ledger/rules/own_files.ts";
import { gatesFromFlags, readProjectSettings } from "./lib/plan/inputs.ts";
import { parseProjectSettings, PROJECT_SETTINGS, withProjectSettings } from "./lib/plan/rules/settings_files.ts";
import { checkoutOf } from "./lib/system/checkout.cjs";
import { cli, done, ifDryRun, required, say } from "./lib/system/cli.ts";
import { readIfExists, writeAtomically } from "./lib/system/files.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { command, oneLine } from "./lib/system/rules/text.ts";
import { collectorWarnings, proposeWorktreeDir } from "./lib/toolchains/detect/collectors.ts";
import { propose } from "./lib/toolchains/detect/propose.ts";
import { projectAt } from "./lib/worktree/project_files.ts";

const text = { type: "string" } as const;
const { flags } = cli(import.meta.url, {
  save: { type: "boolean" },
  gate: { ...text, multiple: true },
  setup: text,
  "worktree-dir": text,
});
const given = givenSettings();
const root = checkoutOf(process.cwd())?.root ?? process.cwd();
const project = projectAt(root);

let saved = await readProjectSettings(root);
const proposal = { ...propose(project), worktreeDir: proposeWorktreeDir(project, WORKTREES) ?? null };
await ifDryRun(() => [
  `It writes these to ${PROJECT_SETTINGS}, for every later plan to run:`,
  ...describeSettings(given ?? notYetSaved()),
]);
if (flags.save) saved = await save(given ?? notYetSaved());
const missing = notYetSaved();

if (saved) say(`${PROJECT_SETTINGS} holds:`, ...describeSettings(saved));
else say("Proposed:", ...describeSettings(missing));
if (!saved && !missing.gates) say("No gates found. Give yours to detect --save or init, each as --gate NAME=COMMAND.");
if (saved && !flags.save && !isEmpty(missing)) {
  say("Also found, which `dev-loop detect --save` would add:", ...describeSettings(missing));
}

const warnings = saved?.gates ? [] : proposal.warnings;
warnings.push(...collectorWarnings(project, saved?.worktreeDir ?? WORKTREES, { isProposed: !saved }));
say(...warnings.map((warning) => `Warning: ${warning}`));

const initFlags = saved
  ? []
  : asInitFlags({ ...missing, worktreeDir: missing.worktreeDir && fromHere(missing.worktreeDir) });
if (initFlags.length > 0) {
  say(`Flags for init: ${command(...initFlags)}`, "To keep these for every plan instead: dev-loop detect --save");
}
const next = project.has(DRAFT)
  ? command("dev-loop", "init", "--plan", fromHere(DRAFT), ...initFlags)
  : "dev-loop init --help";
done(next, { ...proposal, warnings, settings: saved ?? null });

/** A path from the top of the repository, as a flag must give it. */
function fromHere(path: string): string {
  return relative(process.cwd(), join(root, path));
}

/** Undefined where no flag gives any. */
function givenSettings(): WrittenSettings | undefined {
  const { gate, setup, "worktree-dir": worktreeDir } = flags;
  const settings = {
    gates: gate && gatesFromFlags(gate),
    setup: setup === undefined ? undefined : required("a command after --setup", setup),
    worktreeDir: worktreeDir === undefined ? undefined : required("a folder after --worktree-dir", worktreeDir),
  };
  if (isEmpty(settings)) return undefined;
  if (flags.save) return settings;
  throw new CliError(EXIT.usage, "Cannot run detect: --gate, --setup and --worktree-dir need --save");
}

async function save(changes: WrittenSettings): Promise<WrittenSettings> {
  const path = join(root, PROJECT_SETTINGS);
  const before = readIfExists(path);
  if (before === undefined && isEmpty(changes)) {
    throw new CliError(EXIT.usage, "Cannot save: no gates were found. Give your own, each as --gate NAME=COMMAND");
  }
  const after = withProjectSettings(before, changes);
  const settings = parseProjectSettings(after);
  if (after === before) {
    say(`${PROJECT_SETTINGS} needed no change.`);
  } else {
    await writeAtomically(path, after);
    say(
      `Saved ${PROJECT_SETTINGS}. Commit it, so that colleagues and CI use it too.`,
      ...replacedValues(saved, changes),
    );
  }
  return settings;
}

// Below: a proposal beside what `.dev-loop.yml` holds, and both in words.

function isEmpty(settings: WrittenSettings): boolean {
  return Object.values(settings).every((value) => value === undefined);
}

/** Gate name -> command. */
function gateCommandsOf({ gates = {} }: WrittenSettings): Record<string, string> {
  return Object.fromEntries(
    Object.entries(gates).map(([name, gate]) => [name, typeof gate === "string" ? gate : gate.run]),
  );
}

/** What the proposal has and the file lacks. */
function notYetSaved(): WrittenSettings {
  const kept = gateCommandsOf(saved ?? {});
  const gates = Object.entries(proposal.gates)
    .filter(([name, run]) => !Object.hasOwn(kept, name) && !Object.values(kept).includes(run))
    .map(([name, run]) => [name, proposal.fixes[name] ? { run, fix: proposal.fixes[name] } : run]);
  const unlessSaved = (key: "setup" | "worktreeDir"): string | undefined =>
    saved?.[key] === undefined ? (proposal[key] ?? undefined) : undefined;
  return {
    gates: gates.length > 0 ? Object.fromEntries(gates) : undefined,
    setup: unlessSaved("setup"),
    worktreeDir: unlessSaved("worktreeDir"),
  };
}

function describeSettings(settings: WrittenSettings): string[] {
  const lines = [...valuesOf(settings)].map(([name, value]) => `  ${name}: ${oneLine(value)}`);
  return lines.length > 0 ? lines : ["  no gates and no setup"];
}

/** Each command and folder, under its name in the file. */
function valuesOf({ gates = {}, setup, worktreeDir }: WrittenSettings): Map<string, string> {
  const values = new Map<string, string>();
  for (const [name, gate] of Object.entries(gates)) {
    values.set(`gate ${name}`, typeof gate === "string" ? gate : gate.run);
    if (typeof gate !== "string" && gate.fix) values.set(`fix for ${name}`, gate.fix);
  }
  if (setup) values.set("setup", setup);
  if (worktreeDir) values.set("worktreeDir", worktreeDir);
  return values;
}

function replacedValues(saved: WrittenSettings | undefined, changes: WrittenSettings): string[] {
  const now = valuesOf(changes);
  const replaced = [...valuesOf(saved ?? {})].filter(([name, value]) => now.has(name) && now.get(name) !== value);
  return replaced.map(([name, value]) => `Replaced ${name}, which was: ${value}`);
}

function asInitFlags(settings: WrittenSettings): string[] {
  return [
    ...Object.entries(gateCommandsOf(settings)).flatMap(([name, line]) => ["--gate", `${name}=${line}`]),
    ...(settings.setup ? ["--setup", settings.setup] : []),
    ...(settings.worktreeDir ? ["--worktree-dir", settings.worktreeDir] : []),
  ];
}
