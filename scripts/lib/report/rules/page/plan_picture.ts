// The plan as a picture: a row for each step, joined to the steps that it needs. It keeps its shape at any width.
import { shortState, type StepRecord } from "../step_record.ts";
import { type Html, markup } from "./html.ts";

/** In pixels. The style sheet gives each row the same height. */
const ROW_HEIGHT = 30;
const GUTTER = 64;
const DOT_X = GUTTER - 12;

export function progressStrip(steps: StepRecord[]): Html {
  const cells = steps.map(
    ({ id, title, status, state }) =>
      markup`<a class="${status}" href="#step-${id}" title="Step ${id}: ${title} (${state})" tabindex="-1"></a>`,
  );
  return markup`<div class="strip" aria-hidden="true">${cells}</div>`;
}

export function planPicture(steps: StepRecord[]): Html {
  const rowOf = new Map(steps.map(({ id }, row) => [id, row]));
  const links = steps.flatMap(({ dependsOn }, row) => dependsOn.map((id) => link(rowOf.get(id) ?? row, row)));
  const dots = steps.map(
    ({ status }, row) => markup`<circle class="${status}" cx="${DOT_X}" cy="${middleOf(row)}" r="6"/>`,
  );
  const labels = steps.map((step) => {
    const state = markup`<small class="${step.status}">${shortState(step)}</small>`;
    return markup`<a href="#step-${step.id}"><b>${step.id}</b><span>${step.title}</span>${state}</a>`;
  });
  return markup`<div class="plan">
<svg width="${GUTTER}" height="${steps.length * ROW_HEIGHT}" role="img" aria-label="How the steps depend on each other">
${links}${dots}
</svg>
<nav>${labels}</nav>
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
