// Why a reviewer gave no answer, and what a person can do. The clients report no error codes, so their words decide.
import type { Client } from "./client.ts";

/** The `trouble` field of a `CliError` from `ask`. */
export type FailureCause =
  | "missing"
  | "login"
  | "limit"
  | "connection"
  | "timeout"
  | "malformed"
  | "lost-thread"
  | "other";

const SIGNS: [FailureCause, RegExp][] = [
  ["login", /status:? 40[13]\b|unauthorized|not logged in|\/login|sign in again|invalid api key/i],
  ["limit", /status:? 429\b|rate.?limit|usage limit|quota|credit balance/i],
  [
    "connection",
    /status:? 5\d\d\b|high demand|overloaded|\bstream\b|\b(?:dis|re)?connect(?:ion|ed|ing)?\b|ECONN|socket|timed out|idle timeout/i,
  ],
];

export function failureCauseIn(error: string): FailureCause | undefined {
  return SIGNS.find(([, sign]) => sign.test(error))?.[0];
}

export function causeAndRemedy(trouble: FailureCause, client: Client, seconds: number): string {
  const texts: Record<FailureCause, string> = {
    missing: `it is not on the PATH; install it with \`${client.install}\``,
    login: `the service refused its credentials; log in with \`${client.login}\`, or check the API key`,
    limit: "it hit a rate limit or a quota; wait for the limit to reset, or use the other reviewer",
    connection: "the connection was cut or the service is down; check the network and try again",
    timeout: `it timed out after ${seconds} s and was stopped; check the network and try again, or allow more time`,
    malformed: "its reply was malformed twice; try again, or use the other reviewer",
    "lost-thread": "its earlier thread could not be resumed; start a new one",
    other: "it failed; check that it works when run by itself",
  };
  return texts[trouble];
}
