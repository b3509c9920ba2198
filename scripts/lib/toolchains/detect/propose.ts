// Turns what the recipes find into one proposal: safe gates, a setup command, and what to know before using them.
import { whyNotAGate } from "./hazards.ts";
import { GATE_KINDS, present, type Project, type Proposal } from "./project.ts";
import { RECIPES, taskRunners } from "./recipes.ts";
import { commandsIn, scriptsBehind } from "./scripts_behind.ts";
import { chainWarnings } from "./warnings.ts";

export function propose(project: Project): { gates: Record<string, string>; setup: string | null; warnings: string[] } {
  const gates: Record<string, string> = {};
  const setups: string[] = [];
  const warnings: string[] = [];

  /** A gate whose name is taken gets `suffix`, or is dropped without one. */
  function take(found: Proposal, suffix?: string): void {
    for (const kind of GATE_KINDS) {
      if (kind in gates && !suffix) continue;
      const candidates = present(found.gates[kind]);
      const safe = candidates.find((line) => !whyNotAGate(project, line));
      const [first] = candidates;
      if (safe) gates[kind in gates ? `${kind}-${suffix}` : kind] = safe;
      else if (first) warnings.push(`\`${first}\` is left out: it ${whyNotAGate(project, first)}.`);
    }
    const newLock =
      found.lockfile && !project.has(found.lockfile) && !project.ignores(found.lockfile) && found.lockfile;
    if (found.setup && !newLock) setups.push(found.setup);
    if (newLock) warnings.push(`The tools will create ${newLock}. Commit or ignore it, then detect again.`);
    const seen = present(found.leaves).filter((path) => !project.ignores(path));
    warnings.push(
      ...seen.map((path) => `The tools will write ${path}, which git does not ignore. Add it to .gitignore.`),
    );
    warnings.push(...present(found.warnings));
  }

  for (const [name, recipe] of Object.entries(RECIPES)) {
    const found = recipe(project);
    if (found) take(found, name);
  }
  take(taskRunners(project, Object.keys(gates).length === 0));

  if (Object.keys(gates).length > 0 && !gates.test) {
    warnings.push("No test gate was found. Give one with --gate test=COMMAND.");
  }
  if (project.has(".env.example") && !project.has(".worktreeinclude")) {
    warnings.push("A fresh worktree has no .env file. If the gates need yours, list it in .worktreeinclude.");
  }
  warnings.push(...installWarnings(project, gates), ...chainWarnings(project, gates));
  return { gates, setup: setups.join(" && ") || null, warnings: [...new Set(warnings)] };
}

function installWarnings(project: Project, gates: Record<string, string>): string[] {
  const installs = (argv: string[]): boolean =>
    /^(?:npm|pnpm|yarn|bun|pip3?) (?:install|i|ci)(?: |$)/.test(argv.join(" "));
  return Object.entries(gates)
    .filter(([, line]) => scriptsBehind(project, line).some((script) => commandsIn(script.line).some(installs)))
    .map(([name]) => `Gate ${name} installs packages on every run, so it needs the network and may change files.`);
}
