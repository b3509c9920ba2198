// Settings between their two spellings, the ledger's and the one that people write, and the gates that they give.
import { isDeepStrictEqual } from "node:util";
import * as z from "zod/mini";
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import {
  type FrontMatter,
  type GateOptions,
  PlainSettings,
  type Progress,
  ReviewSettings,
  Settings,
  traitsOf,
  WrittenSettings,
} from "../../../../schema/settings.ts";

export const SETTING_KEYS = z.keyof(WrittenSettings).options;
const PLAIN_KEYS = z.keyof(PlainSettings).options;

/** Later sources win. Gates are overridden one by one, as are the keys of `review` and `run`. */
export function settingsFrom(...sources: WrittenSettings[]): Settings {
  const settings = Settings.parse({ gateCommands: {} });
  for (const source of sources) {
    const run = { ...settings.run, ...source.run };
    const stated = PLAIN_KEYS.filter((key) => source[key] !== undefined);
    Object.assign(settings, pick(source, stated), { run });

    for (const [name, gate] of Object.entries(source.gates ?? {})) {
      const { run: command, ...options } = typeof gate === "string" ? { run: gate } : gate;
      setGate(settings, name, command, options);
    }
    if (source.review !== undefined) {
      const review = typeof source.review === "boolean" ? { enabled: source.review } : source.review;
      settings.review = ReviewSettings.parse({ ...settings.review, ...review });
    }
  }
  return settings;
}

function setGate(settings: Settings, name: string, command: string, options: GateOptions): void {
  const merged = { ...settings.gateOptions[name], ...options };
  settings.gateCommands[name] = command;
  if (Object.keys(merged).length > 0) settings.gateOptions[name] = merged;
}

/** Every setting as people write it, defaults included. */
export function asWritten(settings: Settings): WrittenSettings {
  const gates = Object.entries(settings.gateCommands).map(([name, run]) => {
    const options = settings.gateOptions[name];
    return [name, options ? { run, ...options } : run];
  });
  // The ledger keeps keys under `review` that we do not know, but a plan with them would be refused.
  const review = settings.review ? z.object(ReviewSettings.shape).parse(settings.review) : undefined;
  return { gates: Object.fromEntries(gates), ...pick(settings, PLAIN_KEYS), review };
}

function pick<T, Key extends keyof T>(source: T, keys: Key[]): Partial<Pick<T, Key>> {
  const picked: Partial<Pick<T, Key>> = {};
  for (const key of keys) picked[key] = source[key];
  return picked;
}

function isDefault(settings: Settings, key: keyof PlainSettings): boolean {
  return settings[key] === "" || isDeepStrictEqual(settings[key], PlainSettings.shape[key].def.defaultValue);
}

/** Everything that a clone cannot learn from the commits. A key that the plan file should not hold is undefined. */
export function frontMatterOf(ledger: Ledger): FrontMatter {
  const written = asWritten(ledger);
  for (const key of PLAIN_KEYS) {
    const travels = traitsOf(key)?.travels;
    if (travels === "never") delete written[key];
    if (travels === undefined && isDefault(ledger, key)) written[key] = undefined;
  }
  return { ...written, progress: progressOf(ledger) };
}

function progressOf({ slug, baseBranch, steps, dropped }: Ledger): Progress {
  const unfinished = steps.filter(({ status }) => status !== "done");
  const plainlyCommitted = steps.filter(({ status, plainCommit }) => status === "done" && plainCommit);
  const lists = {
    done: byId(plainlyCommitted, () => "committed without trailers"),
    deferred: byId(steps, (step) => step.deferred),
    reopened: byId(unfinished, (step) => step.reopened),
    dropped,
    blocked: byId(unfinished, (step) => step.blocked?.tasks),
    answers: byId(unfinished, (step) => step.answers?.map(({ question, answer }) => ({ question, answer }))),
  };
  const filled = Object.entries(lists).filter(([, list]) => Object.keys(list).length > 0);
  return { slug, base: baseBranch, ...Object.fromEntries(filled) };
}

function byId<T extends string | unknown[]>(steps: Step[], valueOf: (step: Step) => T | undefined): Record<string, T> {
  const values: Record<string, T> = {};
  for (const step of steps) {
    const value = valueOf(step);
    if (value?.length) values[step.id] = value;
  }
  return values;
}

/** The name under which a step's `Check` runs. */
export const STEP_CHECK = "step-check";

export interface Gate extends GateOptions {
  name: string;
  command: string;
  timeout: number;
  partial: boolean;
  /** For a Check that runs again after its step: the steps that have it. */
  ofSteps?: number[];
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

/** The Checks of these done steps, each command once. One that is a gate's own command needs no further run. */
export function lastingChecks(steps: Pick<Step, "id" | "check">[], settings: Settings): Gate[] {
  const idsByCommand = new Map<string, number[]>();
  for (const { id, check } of steps) {
    if (!check || Object.values(settings.gateCommands).includes(check)) continue;
    idsByCommand.set(check, [...(idsByCommand.get(check) ?? []), id]);
  }
  const timeout = settings.gateTimeout;
  return [...idsByCommand].map(([command, ids]) => ({
    name: `check:${ids[0]}`,
    command,
    timeout,
    partial: true,
    ofSteps: ids,
  }));
}

/**
 * The settings' part of a fingerprint: what runs, and what decides how its result is judged. Defaults add nothing, so
 * evidence outlives a release that brings a new setting. Setup, time limits and retries only get a gate to its result.
 */
export function fingerprintedSettings(settings: Settings, step?: Step): unknown[] {
  const gates = gatesOf(settings, step).map(({ name, command, report }) => [name, command, report].filter(Boolean));
  const binding = PLAIN_KEYS.filter((key) => traitsOf(key)?.bindsEvidence && !isDefault(settings, key));
  return [...gates, ...binding.map((key) => ({ [key]: settings[key] }))];
}
