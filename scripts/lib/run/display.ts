// Shows a run as it goes. A terminal gets one live line under the log; a pipe gets a line for each change of phase.
import { RunRecord } from "../../../schema/run.ts";
import { dollars, duration, spendingOf } from "../report/rules/spending.ts";
import { notice, say } from "../system/cli.ts";
import { clip } from "../system/rules/text.ts";

export interface Display {
  log: (line: string) => void;
  /** `tokens` are the running process's, whose cost the client tells only at its end. */
  show: (what: string, phase: string, tokens?: number) => void;
  /** Takes the live line away, so that something else can print. */
  clear: () => void;
}

const ERASE = "\r\u001B[K";

export function displayFor(record: RunRecord, { json }: { json: boolean }): Display {
  const live = process.stdout.isTTY && process.stderr.isTTY && process.env.TERM !== "dumb";
  let now: { text: string; tokens: number } | undefined;

  function spent(): string {
    const seconds = (Date.now() - Date.parse(record.began)) / 1000;
    return `${duration(seconds)} · ${dollars(spendingOf(record.sessions).usd)}`;
  }
  function draw(): void {
    if (!live || !now) return;
    const tokens = now.tokens > 0 ? ` + ${Math.ceil(now.tokens / 1000)}k tokens` : "";
    process.stderr.write(ERASE + clip(`${now.text} · ${spent()}${tokens}`, (process.stderr.columns || 80) - 1));
  }
  function clear(): void {
    if (live && now) process.stderr.write(ERASE);
    now = undefined;
  }
  function log(line: string): void {
    clear();
    if (json) notice(line);
    else say(line);
  }
  function show(what: string, phase: string, tokens = 0): void {
    const text = `${what} · ${phase}`;
    if (!live && text !== now?.text) log(`  ${text} · ${spent()}`);
    now = { text, tokens };
    draw();
  }
  setInterval(draw, 1000).unref();
  return { log, show, clear };
}
