// The page's pictures: the plan's steps with what each needs, and when each was worked on. They keep their shape at any width.
import { type AgentSession, type RunRecord, TESTER_SESSION } from "../../../../schema/run.ts";
import type { StepRecord } from "../rules/record.ts";
import type { FullReport } from "../rules/report.ts";
import { duration, localTime, sum } from "../rules/spending.ts";
import { type Html, markup } from "./html.ts";

/** In pixels. The style sheet gives each row the same height. */
const ROW_HEIGHT = 30;
const GUTTER = 64;
const DOT_X = GUTTER - 12;

export function progressStrip(steps: StepRecord[]): Html {
  const share = 100 / steps.length;
  const cells = steps.map(({ id, title, status, state }, index) =>
    box(status, `Step ${id}: ${title} (${state})`, index * share, share * 0.98),
  );
  return markup`<svg width="100%" height="8" aria-hidden="true">${cells}</svg>`;
}

/** `left` and `width` are percentages of the picture's width. */
function box(colour: string, title: string, left: number, width: number): Html {
  const place = markup`x="${left.toFixed(2)}%" width="${width.toFixed(2)}%" height="100%"`;
  return markup`<rect class="${colour}" ${place} rx="3" fill="currentColor"><title>${title}</title></rect>`;
}

export function planPicture(steps: StepRecord[]): Html {
  const rowOf = new Map(steps.map(({ id }, row) => [id, row]));
  const links = steps.flatMap(({ dependsOn }, row) => dependsOn.map((id) => link(rowOf.get(id) ?? row, row)));
  const dots = steps.map(
    ({ status }, row) =>
      markup`<circle class="${status}" cx="${DOT_X}" cy="${middleOf(row)}" r="5" fill="currentColor"/>`,
  );
  const labels = steps.map(({ id, title, status, state }) => {
    // The picture itself shows what a pending step waits for.
    const word = markup`<small class="${status}">${status === "pending" ? status : state}</small>`;
    return markup`<a class="row" href="#step-${id}"><b>${id}</b><span class="wide">${title}</span>${word}</a>`;
  });
  return markup`<div class="plan">
<svg width="${GUTTER}" height="${steps.length * ROW_HEIGHT}" role="img" aria-label="How the steps depend on each other">
<g fill="none" stroke="currentColor" stroke-width="1.5">${links}</g>${dots}
</svg>
${labels}
</div>`;
}

function middleOf(row: number): number {
  return (row + 0.5) * ROW_HEIGHT;
}

/** Straight between neighbours. Otherwise an arc around the rows in between, which widens with their number. */
function link(fromRow: number, toRow: number): Html {
  const rowsBetween = Math.max(0, Math.abs(toRow - fromRow) - 1);
  const bend = DOT_X - Math.round(Math.min(GUTTER, 26 * Math.sqrt(rowsBetween)));
  const from = middleOf(fromRow);
  const to = middleOf(toRow);
  return markup`<path d="M${DOT_X} ${from} C${bend} ${from} ${bend} ${to} ${DOT_X} ${to}"/>`;
}

interface Bar {
  step: number;
  /** Its colour: the step's status, `unfinished` for an attempt that another followed, or `waiting`. */
  kind: string;
  /** Milliseconds since the epoch. */
  from: number;
  to: number;
}

const MAX_RUNS = 5;

/** One for each run, the latest first, and one for the steps that were done by hand. */
export function timelines(report: FullReport): Html[] {
  const runs = report.runs.filter(({ sessions }) => sessions.length > 0).slice(-MAX_RUNS);
  const charts = runs.map((run) => chart(`Run of ${localTime(run.began)}`, runBars(report, run))).reverse();
  const byHand = report.steps.flatMap(handBars);
  return byHand.length > 0 ? [...charts, chart("By hand", byHand)] : charts;
}

function runBars({ steps, runs, running }: FullReport, run: RunRecord): Bar[] {
  const allSessions = runs.flatMap(({ sessions }) => sessions);
  const kindOf = (session: AgentSession): string => {
    const isLast = session === allSessions.findLast(({ step }) => step === session.step);
    const step = steps.find(({ id }) => id === session.step);
    if (session.step === TESTER_SESSION) return "done";
    return isLast && step ? step.status : "unfinished";
  };
  const isAtWork = running && run === runs.at(-1);
  const end = run.ending ? Date.parse(run.ending.at) : Date.now();

  return run.sessions.flatMap((session) => {
    const { step, began, ended, wait } = session;
    // Of a session that was killed, only the beginning is known.
    const to = !ended && isAtWork ? end : Date.parse(ended ?? began);
    const work = { step, kind: kindOf(session), from: Date.parse(began), to };
    return wait ? [work, { step, kind: "waiting", from: to, to: Math.min(Date.parse(wait.until), end) }] : [work];
  });
}

function handBars({ id, status, attempts, startedAt, completedAt }: StepRecord): Bar[] {
  if (attempts > 0 || !startedAt || !completedAt) return [];
  return [{ step: id, kind: status, from: Date.parse(startedAt), to: Date.parse(completedAt) }];
}

function chart(title: string, bars: Bar[]): Html {
  const start = Math.min(...bars.map(({ from }) => from));
  const end = Math.max(...bars.map(({ to }) => to), start + 1);
  const percent = (milliseconds: number): number => (100 * milliseconds) / (end - start);
  // The shortest bar still shows, also at the very end.
  const drawn = ({ kind, from, to }: Bar): Html =>
    box(
      kind,
      `${kind}, ${duration((to - from) / 1000)}`,
      Math.min(99, percent(from - start)),
      Math.max(1, percent(to - from)),
    );

  const rows = [...new Set(bars.map(({ step }) => step))].map((id) => {
    const own = bars.filter(({ step }) => step === id);
    const working = sum(own.filter(({ kind }) => kind !== "waiting").map(({ from, to }) => to - from));
    const time = duration(working / 1000);
    return markup`<a class="row" href="#step-${id}"><b>${id === TESTER_SESSION ? "try" : id}</b><svg class="wide" height="14">${own.map(drawn)}</svg><small>${time}</small></a>`;
  });
  const hasWaits = bars.some(({ kind }) => kind === "waiting");
  return markup`<div class="timeline">
<div class="row"><h3 class="wide">${title}</h3>${hasWaits && markup`<small class="waiting">■ waiting for the service</small>`}</div>
${rows}
<p class="row"><small class="wide">${localTime(start)}</small><small>${localTime(end)}</small></p>
</div>`;
}
