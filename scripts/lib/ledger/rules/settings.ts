// Settings between their two spellings: the plan's front matter and the ledger.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import {
  DEFAULT_SUBJECT,
  type FrontMatter,
  GateName,
  type GateOptions,
  ReviewSettings,
  Settings,
} from "../../../../schema/settings.ts";
import { CliError, EXIT } from "../../system/rules/cli_error.ts";

export const SETTING_KEYS = ["gates", "gateTimeout", "setup", "commitSubject", "review"] as const;

export function settingsFrom({ gates = {}, gateTimeout, setup, commitSubject, review }: FrontMatter): Settings {
  const settings = Settings.parse({ gateCommands: {}, gateTimeout, setup, commitSubject });
  for (const [name, gate] of Object.entries(gates)) {
    const { run, ...options } = typeof gate === "string" ? { run: gate } : gate;
    settings.gateCommands[name] = run;
    if (Object.keys(options).length > 0) settings.gateOptions[name] = options;
  }
  settings.review = typeof review === "boolean" ? ReviewSettings.parse({ enabled: review }) : review;
  return settings;
}

export function settingsAsFrontMatter(settings: Settings): FrontMatter {
  const gates = Object.entries(settings.gateCommands).map(([name, run]) => {
    const options = settings.gateOptions[name];
    return [name, options ? { run, ...options } : run];
  });
  return {
    gates: Object.fromEntries(gates),
    gateTimeout: settings.gateTimeout,
    setup: settings.setup || undefined,
    commitSubject: settings.commitSubject === DEFAULT_SUBJECT ? undefined : settings.commitSubject,
    review: settings.review ?? undefined,
  };
}

/** Everything that a clone cannot learn from the commits. */
export function frontMatterOf(ledger: Ledger): FrontMatter {
  const reasons = (reasonOf: (step: Step) => string | undefined): Record<string, string> =>
    Object.fromEntries(ledger.steps.flatMap((step) => (reasonOf(step) ? [[step.id, reasonOf(step) ?? ""]] : [])));
  const lists = {
    done: reasons((step) => (step.status === "done" && step.plainCommit ? "committed without trailers" : undefined)),
    deferred: reasons((step) => step.deferred),
    reopened: reasons((step) => (step.status === "done" ? undefined : step.reopened)),
    dropped: ledger.dropped,
  };
  const filled = Object.entries(lists).filter(([, list]) => Object.keys(list).length > 0);
  const progress = { slug: ledger.slug, base: ledger.baseBranch, ...Object.fromEntries(filled) };
  return { ...settingsAsFrontMatter(ledger), progress };
}

/** The name under which a step's `Check` runs. */
const STEP_CHECK = "step-check";

export interface Gate extends GateOptions {
  name: string;
  command: string;
  timeout: number;
  partial: boolean;
}

/** For a step: the faster forms, and its check. Without one: every gate in full. */
export function gatesOf(settings: Settings, step?: Step): Gate[] {
  const timeout = settings.gateTimeout;
  const gates = Object.entries(settings.gateCommands).map(([name, full]): Gate => {
    const options = settings.gateOptions[name] ?? {};
    const quick = step && options.quick;
    return { timeout, ...options, name, command: quick ?? full, partial: quick !== undefined };
  });
  return step?.check ? [...gates, { name: STEP_CHECK, command: step.check, timeout, partial: true }] : gates;
}

/** The front matter's settings, overridden by `init`'s flags. Review is on unless either turns it off. */
export function settingsWithFlags(
  frontMatter: FrontMatter,
  flags: { gates: string[]; setup?: string; gateTimeout?: number; review: boolean },
): Settings {
  const { setup = frontMatter.setup, gateTimeout = frontMatter.gateTimeout } = flags;
  const settings = settingsFrom({ ...frontMatter, setup, gateTimeout, review: frontMatter.review ?? true });
  if (settings.review && !flags.review) settings.review.enabled = false;
  const names = new Set<string>();
  for (const gate of flags.gates) {
    const [, name = "", line = ""] = /^([^=]*)=(.*)$/s.exec(gate) ?? [];
    if (!GateName.safeParse(name).success || !line.trim() || names.has(name)) {
      throw new CliError(
        EXIT.usage,
        `Cannot use --gate "${gate}": it must be NAME=COMMAND with a name of its own, such as "test=npm test"`,
      );
    }
    names.add(name);
    settings.gateCommands[name] = line;
  }
  return settings;
}
