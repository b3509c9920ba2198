// The report as one page. It has no script and fetches nothing, and its own policy forbids both.
import { readFileSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { SCRATCH } from "../../ledger/rules/own_files.ts";
import { say } from "../../system/cli.ts";
import { readIfExists, writeAtomically } from "../../system/files.ts";
import { tryGit } from "../../system/git.ts";
import { CliError, EXIT } from "../../system/rules/cli_error.ts";
import { plural } from "../../system/rules/text.ts";
import { PLUGIN_ROOT } from "../../system/runtime.cjs";
import type { Gathered } from "../gather.ts";
import { type Need, type NeedOfPlan, needsText, withPlanName } from "../rules/needs.ts";
import { progressText } from "../rules/progress.ts";
import { criteriaOfDone, type FullReport, situationOf } from "../rules/report.ts";
import { costText, duration, localTime, spendingOf } from "../rules/spending.ts";
import { criterionCard, stepCard } from "./cards.ts";
import { type Content, type Html, markup, terms } from "./html.ts";
import { planPicture, progressStrip, timelines } from "./pictures.ts";

const STYLE_SHEET = join(PLUGIN_ROOT, "scripts", "lib", "report", "page", "style.css");
const OWN_TITLE = /^<title>.* · dev-loop report<\/title>$/m;

export async function writePage(path: string, page: string): Promise<void> {
  // The page takes the path's place by a rename, which must not befall a device such as /dev/stdout.
  if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) {
    throw new CliError(EXIT.usage, `Cannot write the page to ${path}: it is not a file; name one, such as report.html`);
  }
  const earlier = readIfExists(path);
  if (earlier && !OWN_TITLE.test(earlier)) {
    throw new CliError(EXIT.usage, `Cannot write the page to ${path}: a file is there that is no report; name another`);
  }
  await writeAtomically(path, page);
  say(`Wrote ${pathToFileURL(path).href}`);

  const list = ["--literal-pathspecs", "ls-files", "--others", "--exclude-standard", "--", path];
  const { stdout: unignored } = await tryGit(dirname(path))`${list}`;
  if (unignored) {
    say(`Warning: git does not ignore it, so it could enter a commit. ${SCRATCH}/ is a place that git ignores.`);
  }
}

export function pageOfPlan(plan: Gathered): string {
  return pageOf(plan.report.title, planParts(plan, plan.report.needsYou));
}

export function pageOfAll(needsYou: NeedOfPlan[], plans: Gathered[]): string {
  const title = plural(plans.length, "open plan");
  const steps = plans.flatMap(({ report }) => report.steps);
  const needs = needsYou.map((need) => withinPlan(need.plan, needCard(withPlanName(need))));
  const body = markup`<header>
<p class="eyebrow">dev-loop report</p>
<h1>${title}</h1>
<p class="row">${needsFigure(needsYou)}<span>${progressText({ steps })}</span></p>
</header>
${section("Needs you", needs)}
${plans.map((plan) => withinPlan(plan.report.slug, planParts(plan, [])))}`;
  return pageOf(title, body);
}

/** Several plans have a step 1, so each anchor gains its plan's name. No text can match, since its quotes are escaped. */
function withinPlan(slug: string, part: Html): Html {
  return { markup: part.markup.replace(/(?<=href="#|id=")step-/g, () => markup`${slug}-step-`.markup) };
}

function pageOf(title: string, body: Html): string {
  return markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title} · dev-loop report</title>
<style>${{ markup: readFileSync(STYLE_SHEET, "utf8") }}</style>
<main>
${body}
<footer><small>Written by dev-loop at ${localTime(Date.now())}</small></footer>
</main>
</html>
`.markup;
}

function planParts({ report, changes }: Gathered, needs: Need[]): Html {
  const notes = Object.entries(report.notes).map(
    ([heading, lines]) =>
      markup`<div><h3>${heading}</h3><ul>${lines.map((line) => markup`<li>${line}</li>`)}</ul></div>`,
  );
  const steps = report.steps.map((step) => stepCard(step, changes.get(step.id)));
  return markup`${header(report)}
${section("Needs you", needs.map(needCard))}
${section("Open questions from reviewers", inCard(report.questions.map(remark)))}
${section("Decided without you", inCard(report.decidedAlone.map(remark)))}
${section("Success criteria", criteriaOfDone(report).map(criterionCard))}
<div class="pictures">
${section("The plan", inCard([planPicture(report.steps)]))}
${section("Timeline", inCard(timelines(report)))}
</div>
${section("Steps", steps)}
${section("Notes", inCard(notes))}`;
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
  return markup`<header>
<p class="eyebrow">dev-loop report · ${report.slug}</p>
<h1>${report.title}</h1>
<p class="row">
${needsFigure(report.needsYou)}
<span>${progressText(report)}</span>
${report.runs.length > 0 && markup`<span>${effort}</span>`}
</p>
${progressStrip(report.steps)}
<p><small>${situationOf(report).join(" ")}</small></p>
</header>`;
}

function needsFigure(needs: Need[]): Html {
  return markup`<strong class="${needs.length > 0 ? "blocked" : "done"}">${needsText(needs) || "Nothing needs you"}</strong>`;
}

function needCard(need: Need): Html {
  const ways = need.alternative ? [need, need.alternative] : [need];
  const title = need.step === null ? need.title : markup`<a href="#step-${need.step}">${need.title}</a>`;
  return markup`<article class="card need"><div>
<h3>${title}</h3>
${need.details.map((detail) => markup`<p>${detail}</p>`)}
${terms(ways.map(({ purpose, command }) => [purpose, markup`<code>${command}</code>`]))}
</div></article>`;
}

/** A reviewer's question, or a decision of the agent's. */
function remark({ step, text, command }: { step: number | null; text: string; command?: string | null }): Html {
  const subject = step === null ? "Merge" : markup`<a href="#step-${step}"><strong>Step ${step}</strong></a>`;
  return terms([[subject, [text, command && markup`<code>${command}</code>`]]]);
}
