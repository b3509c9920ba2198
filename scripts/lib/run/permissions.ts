// What the unattended agent may do, which rule would have allowed a call that it was denied, and which of the project's
// rules a headless Claude Code will not apply.
import { homedir } from "node:os";
import { join } from "node:path";
import * as z from "zod/mini";
import { Ledger, Step } from "../../../schema/ledger.ts";
import { Denial } from "../../../schema/run.ts";
import { mainRoot } from "../ledger/paths.ts";
import { gatesOf } from "../ledger/rules/settings.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { jsonOf } from "../models/clients.ts";
import { known } from "../shell/args.ts";
import { readShell } from "../shell/read.ts";
import { readIfExists } from "../system/files.ts";
import { clip, listed, oneLine } from "../system/rules/text.ts";
import type { Denied, DeniedCall } from "./rules/events.ts";

const STEP_VERBS = ["start", "gate", "review", "commit", "note", "block", "status", "recover", "help"];

/** Merging, approving and publishing. `gh api` can do them all. */
const GH_NEVER = {
  pr: ["merge", "review", "create", "new", "ready"],
  release: ["create", "new", "edit", "upload"],
  repo: ["create", "new", "edit", "sync"],
  gist: ["create", "new"],
  workflow: ["run"],
};

/** Denied whatever the user's settings allow. A headless reviewer would spend outside the budget. */
const NEVER = [
  "dev-loop answer *",
  "dev-loop init *",
  "dev-loop run *",
  "dev-loop finish *",
  "dev-loop review *--with*",
  "git push *",
  "gh api *",
  // `--repo` may come before either word.
  ...Object.entries(GH_NEVER).flatMap(([group, verbs]) =>
    verbs.flatMap((verb) => [`gh ${group} ${verb} *`, `gh -* ${group} ${verb}*`, `gh ${group} -* ${verb}*`]),
  ),
];

const LAUNCHER = /^(?:npx|bunx|pnpm exec|pnpm|yarn|uv run|poetry run|pipenv run|bundle exec) (?:--?[\w-]+ )*/;
const TEST_RUNNER =
  /^(?:\S+\/)?(?:vitest|jest|mocha|ava|uvu|tap|pytest|rspec|phpunit|python[\d.]* -m (?:pytest|unittest)|node (?:\S+ )*--test|(?:go|cargo|deno|dotnet|mix|swift|playwright) test|cargo nextest run)(?: |$)/;
const TEST_SCRIPT = /^(?:npm|pnpm|yarn|bun) (?:(?:run|--?[\w=-]+) )*test(?::[\w:-]+)?(?: |$)/;

/**
 * The gates that may take further arguments: a package's test script, or one call of a test runner. Any other is allowed
 * only as it stands, since with arguments a gate `make test` would also allow `make test deploy`.
 */
export function testCommandsOf(ledger: Ledger, step?: Step): string[] {
  return gateLines(ledger, step).filter((line) => {
    const call = withoutFolder(line).replace(/^(?:\w+=\S+ )*/, "");
    return !/[;&|<>()`\n]/.test(call) && (TEST_SCRIPT.test(call) || TEST_RUNNER.test(call.replace(LAUNCHER, "")));
  });
}

function gateLines(ledger: Ledger, step?: Step): string[] {
  return [...new Set([...gatesOf(ledger), ...gatesOf(ledger, step)].map(({ command }) => command.trim()))];
}

/** The client judges each command of a line by itself, and allows a `cd` within the worktree. */
function withoutFolder(line: string): string {
  return line.replace(/^cd \S+ && /, "");
}

export function permissionFlags(ledger: Ledger, step?: Step): string[] {
  const allowed = [
    ...STEP_VERBS.map((verb) => `dev-loop ${verb} *`),
    "git mv *",
    "git rm *",
    ...gateLines(ledger, step).filter(fitsInOneRule),
    ...testCommandsOf(ledger, step).map((line) => `${withoutFolder(line)} *`),
  ];
  return [
    "--permission-mode=acceptEdits",
    "--allowedTools",
    ...allowed.map(bashRule),
    ...(ledger.run.allowedTools ?? []),
    "--disallowedTools",
    ...NEVER.map(bashRule),
  ];
}

function bashRule(pattern: string): string {
  return `Bash(${pattern})`;
}

/** The client ends a rule at a space or a comma after a `)`, and would read the rest of the line as further rules. */
function fitsInOneRule(line: string): boolean {
  return !/\)[^(]*[ ,]/.test(line);
}

/** The client gives no `cause` where a hook denied the call. */
export function denialOf({ tool_name: tool, tool_input: input }: DeniedCall, cause: Denied | undefined): Denial {
  const path = input.file_path ?? input.notebook_path ?? input.path;
  const call = clip(oneLine(input.command ?? path ?? input.url ?? ""), 200);
  const denial = (...rules: string[]): Denial => ({ tool, call, rules });
  if (!cause || isBeyondRules(cause)) return denial();
  if (input.command !== undefined) return denial(...shellRules(input.command));
  if (input.url && URL.canParse(input.url)) return denial(`${tool}(domain:${new URL(input.url).hostname})`);
  if (path?.startsWith("/")) return denial(`${/Edit|Write/.test(tool) ? "Edit" : "Read"}(/${path})`);
  return denial(tool);
}

/** A deny rule, a person's decision, a protected file, or a shell command on a path outside the worktree. */
function isBeyondRules({ decision_reason_type: type = "", message = "" }: Denied): boolean {
  return ["hook", "rule", "safetyCheck"].includes(type) || /has been denied|working director/.test(message);
}

/** One rule for each program in the line. Our other verbs are never suggested. */
function shellRules(line: string): string[] {
  const { calls } = readShell(line, "/", "~");
  if (calls.some(({ writes }) => writes.some((path) => /\/\.(?:claude|git)\//.test(path)))) return [];
  const patterns = calls.flatMap(({ argv: [program], source }) =>
    program && known(program) && !/^cd$|(?:^|\/)dev-loop$/.test(program) ? patternsFor(source, program) : [],
  );
  return [...new Set(patterns)].map(bashRule);
}

/**
 * The command as it was typed, where only the paths and flags at its end may vary: `npx vitest run *`. We cannot tell
 * a subcommand from any other plain word, so all of those stay. Without an operand, or with quotes, nothing may vary.
 */
function patternsFor(source: string, program: string): string[] {
  const typed = source.replace(/(?: +[\d&]?>+ ?\S+)+$/, "");
  const words = typed.split(/ +/);
  const firstOperand = words.findIndex((word, at) => at > words.indexOf(program) && !word.startsWith("-"));
  const lastName = words.findLastIndex((word) => /^[a-z][\w:-]*$/i.test(word));
  if (firstOperand > 0 && /^[\w ./:=@-]+$/.test(typed)) {
    return [`${words.slice(0, Math.max(firstOperand, lastName) + 1).join(" ")} *`];
  }
  return fitsInOneRule(typed) && !/[*\n]/.test(typed) ? [typed] : [];
}

const SETTINGS = ".claude/settings.json";
const LOCAL_SETTINGS = ".claude/settings.local.json";

const rules = z.catch(z.array(z.string()), []);
const ProjectSettings = z.object({ permissions: z.object({ allow: rules, ask: rules, deny: rules }) });
const ClientState = z.object({
  projects: z.record(z.string(), z.object({ hasTrustDialogAccepted: z.optional(z.boolean()) })),
});

export function permissionWarnings(work: OpenPlan): string[] {
  const main = mainRoot(work) ?? work.root;
  const here = rulesIn(work.root);
  const warnings: string[] = [];

  // `init` copies settings that are not committed to the worktree's local ones.
  const inForce = [...here, ...rulesIn(work.root, LOCAL_SETTINGS)];
  const missing = rulesIn(main).filter((rule) => !inForce.includes(rule));
  if (missing.length > 0) {
    const why = `they are in the main checkout's ${SETTINGS}, but not in this worktree's`;
    const remedy = `Commit them and run \`dev-loop sync\`, or put them in ${LOCAL_SETTINGS}`;
    warnings.push(`these permission rules will not apply: ${listed(missing, 5)}; ${why}. ${remedy}.`);
  }
  if (here.some((rule) => rule.startsWith("allow ")) && !isTrusted(main)) {
    const remedy = `Start claude once in ${main} and accept its trust dialog`;
    const why = "Claude Code does not trust the folder";
    warnings.push(`the allow rules in ${SETTINGS} will not apply, since ${why}. ${remedy}.`);
  }
  return warnings;
}

/** Each with its kind: "deny Edit(/migrations/**)". */
function rulesIn(root: string, file = SETTINGS): string[] {
  const permissions = ProjectSettings.safeParse(readJson(join(root, file))).data?.permissions ?? {};
  return Object.entries<string[]>(permissions).flatMap(([kind, list]) => list.map((rule) => `${kind} ${rule}`));
}

/** A worktree has the trust of its main checkout. A trusted folder above that does not count. */
function isTrusted(main: string): boolean {
  const state = ClientState.safeParse(readJson(join(process.env.CLAUDE_CONFIG_DIR ?? homedir(), ".claude.json")));
  return state.data?.projects[main]?.hasTrustDialogAccepted === true;
}

function readJson(path: string): unknown {
  return jsonOf(readIfExists(path) ?? "");
}
