// The report as one page. It has no script and fetches nothing, and its own policy forbids both.
import { plural } from "../../../system/rules/text.ts";
import type { Changes } from "../diff.ts";
import { type Need, needsText } from "../needs.ts";
import { type FullReport, progressText, situationOf } from "../report.ts";
import { costText, duration, localTime, spendingOf } from "../spending.ts";
import { bulletList, type Content, type Html, markup, stepLink } from "./html.ts";
import { planPicture, progressStrip } from "./plan_picture.ts";
import { stepCard } from "./step_card.ts";
import { timelines } from "./timeline.ts";

export function pageOf(report: FullReport, changes: Changes, style: string): string {
  const notes = Object.entries(report.notes).map(([heading, lines]) => markup`<h3>${heading}</h3>${bulletList(lines)}`);
  const page = markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${report.title} · dev-loop report</title>
<style>${{ markup: style }}</style>
<main>
${header(report)}
${section("Needs you", report.needsYou.map(needCard))}
${section("Open questions from reviewers", inCard(questionRows(report)))}
${section("Decided without you", inCard(decisionRows(report)))}
<div class="pictures">
${section("The plan", inCard([planPicture(report.steps)]))}
${section("Timeline", inCard(timelines(report)))}
</div>
${section(
  "Steps",
  report.steps.map((step) => stepCard(step, changes.get(step.id))),
)}
${section("Notes", inCard(notes))}
<footer>Written by dev-loop at ${localTime(Date.now())}</footer>
</main>
</html>
`;
  return page.markup;
}

function section(heading: string, parts: Html[]): Content {
  return parts.length > 0 && markup`<section><h2>${heading}</h2>${parts}</section>`;
}

function inCard(parts: Html[]): Html[] {
  return parts.length > 0 ? [markup`<div class="card">${parts}</div>`] : [];
}

function header(report: FullReport): Html {
  const spending = spendingOf(report.runs.flatMap(({ sessions }) => sessions));
  const effort = `${duration(spending.seconds)} of work in ${plural(report.runs.length, "run")} · ${costText(spending)}`;
  const needs = needsText(report.needsYou);
  return markup`<header>
<p class="eyebrow">dev-loop report · ${report.slug}</p>
<h1>${report.title}</h1>
<p class="figures">
<strong class="${needs ? "blocked" : "done"}">${needs || "Nothing needs you"}</strong>
<span>${progressText(report)}</span>
${report.runs.length > 0 && markup`<span>${effort}</span>`}
</p>
${progressStrip(report.steps)}
<p class="quiet">${situationOf(report).join(" ")}</p>
</header>`;
}

function needCard(need: Need): Html {
  const ways = need.alternative ? [need, need.alternative] : [need];
  const title = need.step === null ? need.title : markup`<a href="#step-${need.step}">${need.title}</a>`;
  return markup`<article class="card need">
<h3>${title}</h3>
${need.details.map((detail) => markup`<p>${detail}</p>`)}
${ways.map(({ purpose, command }) => commandRow(purpose, command))}
</article>`;
}

function commandRow(purpose: string, command: string): Html {
  return markup`<div class="command"><span>${purpose}</span><code>${command}</code></div>`;
}

function questionRows({ questions }: FullReport): Html[] {
  return questions.map(({ step, text, command }) => {
    const way = command && commandRow("To answer", command);
    return markup`<div class="row"><span>${stepLink(step)}</span><div><p>${text}</p>${way}</div></div>`;
  });
}

function decisionRows({ decidedAlone }: FullReport): Html[] {
  return decidedAlone.map(({ step, text }) => {
    const subject = step === null ? "Merge" : stepLink(step);
    return markup`<div class="row"><span>${subject}</span><p>${text}</p></div>`;
  });
}
