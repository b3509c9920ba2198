// Turns what the detectors find into one proposal: safe gates, a setup command, and what to know before using them.
import { DETECTORS, taskRunners } from "./detectors.ts";
import { whyNotAGate } from "./hazards.ts";
import { type Detected, GATE_KINDS, type GateKind, present, type ProjectOnDisk } from "./project.ts";
import { kindsRunBy } from "./script_kinds.ts";
import { gateWarnings } from "./warnings.ts";

export interface Proposal {
  gates: Record<string, string>;
  setup: string | null;
  warnings: string[];
}

/** Scripts that npm runs by itself, and those that serve something other than the project's own checks. */
const NEVER_A_GATE = /[\s:_-](?:pre(?!tt)|post|install|version|dev|start|docs?|story|example|bench|debug|e2e)[^ ]*$/;

export function propose(project: ProjectOnDisk): Proposal {
  const proposal: Proposal = { gates: {}, setup: null, warnings: [] };
  for (const [ecosystem, detect] of Object.entries(DETECTORS)) {
    const found = detect(project);
    if (!found) continue;
    addGates(project, proposal, found, ecosystem);
    addSetup(project, proposal, found);
  }
  const { gates, warnings } = proposal;
  addGates(project, proposal, taskRunners(project, { isAlone: Object.keys(gates).length === 0 }));

  if (Object.keys(gates).length > 0 && !gates.test) {
    warnings.push("No test gate was found. Give one with --gate test=COMMAND.");
  }
  if (project.has(".env.example") && !project.has(".worktreeinclude")) {
    warnings.push("A fresh worktree has no .env file. If the gates need yours, list it in .worktreeinclude.");
  }
  return { ...proposal, warnings: [...new Set([...warnings, ...gateWarnings(project, gates)])] };
}

/** A gate whose name is taken gets `suffix`, or is dropped without one. */
function addGates(project: ProjectOnDisk, { gates, warnings }: Proposal, found: Detected, suffix?: string): void {
  const wanted = GATE_KINDS.filter((kind) => suffix || !(kind in gates));
  const chosen = new Map<GateKind, string>();
  for (const kind of wanted) {
    const safe = present(found.gates[kind]).find((line) => !whyNotAGate(project, line));
    if (safe) chosen.set(kind, safe);
  }
  const missing = wanted.filter((kind) => !chosen.has(kind));
  const running = [...Object.values(suffix ? {} : gates), ...chosen.values()];
  for (const [kind, line] of knownByTools(project, found.otherScripts ?? [], missing, running)) chosen.set(kind, line);

  for (const kind of wanted) {
    const line = chosen.get(kind);
    const [unsafe] = present(found.gates[kind]);
    if (line) gates[kind in gates ? `${kind}-${suffix}` : kind] = line;
    else if (unsafe) warnings.push(`\`${unsafe}\` is left out: it ${whyNotAGate(project, unsafe)}.`);
  }
}

/** For each missing kind that none of the `running` commands covers, a script that runs a tool of that kind. */
function knownByTools(
  project: ProjectOnDisk,
  lines: string[],
  missing: GateKind[],
  running: string[],
): Map<GateKind, string> {
  const covered = new Set(running.flatMap((line) => [...kindsRunBy(project, line)]));
  const scripts = lines
    .filter((line) => !NEVER_A_GATE.test(line))
    .map((line) => ({ line, kinds: kindsRunBy(project, line) }))
    .filter(({ line, kinds }) => kinds.size > 0 && !kinds.has(undefined) && !whyNotAGate(project, line))
    .sort((a, b) => a.kinds.size - b.kinds.size);
  const found = new Map<GateKind, string>();
  // From the end, so that a script which builds and then tests is the test gate.
  for (const kind of missing.toReversed()) {
    const script = covered.has(kind) ? undefined : scripts.find(({ kinds }) => kinds.has(kind));
    if (!script) continue;
    found.set(kind, script.line);
    for (const other of script.kinds) covered.add(other);
  }
  return found;
}

function addSetup(project: ProjectOnDisk, proposal: Proposal, { setup, lockfile, leaves, warnings }: Detected): void {
  if (lockfile && !project.has(lockfile) && !project.ignores(lockfile)) {
    proposal.warnings.push(`The tools will create ${lockfile}. Commit or ignore it, then detect again.`);
  } else if (setup) {
    proposal.setup = proposal.setup ? `${proposal.setup} && ${setup}` : setup;
  }
  for (const path of present(leaves).filter((path) => !project.ignores(path))) {
    proposal.warnings.push(`The tools will write ${path}, which git does not ignore. Add it to .gitignore.`);
  }
  proposal.warnings.push(...present(warnings));
}
