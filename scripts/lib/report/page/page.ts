// The report as one page. It has no script and fetches nothing, and its own policy forbids both.
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { pathToFileURL } from "node:url";
import type { KeptFinding } from "../../../../schema/review.ts";
import { SCRATCH } from "../../ledger/rules/own_files.ts";
import type { CriterionRecord } from "../../review/rules/criteria.ts";
import { describeFinding } from "../../review/rules/findings.ts";
import { IMAGE_TYPES } from "../../review/tester.ts";
import { say } from "../../system/cli.ts";
import { readIfExists, writeAtomically } from "../../system/files.ts";
import { tryGit } from "../../system/git.ts";
import { CliError, EXIT } from "../../system/rules/cli_error.ts";
import { plural, printable } from "../../system/rules/text.ts";
import { PLUGIN_ROOT } from "../../system/runtime.cjs";
import type { Change, DiffLine, FileDiff } from "../changes.ts";
import type { Gathered } from "../gather.ts";
import { type Need, type NeedOfPlan, needsText, withPlanName } from "../rules/needs.ts";
import { progressText } from "../rules/progress.ts";
import { criteriaOfDone, factsOf, fateText, type FullReport, situationOf, type StepReport } from "../rules/report.ts";
import { costText, duration, localTime, spendingOf } from "../rules/spending.ts";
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

// Below: the page's folded cards: a step, with each finding under the line of its diff that it is about, and a success criterion.

/** A longer diff is folded, unless it has a finding. */
const MAX_UNFOLDED_LINES = 80;
const FACTS_TO_COPY = ["Log", "Session"];

/** The anchor lies inside the fold, so that a link to it opens the fold. */
function stepCard(step: StepReport, change: Change | undefined): Html {
  const { id, title, status, state, findings, message } = step;
  const files = change?.files ?? [];
  const places = new Map(findings.map((finding) => [finding, lineOf(finding, files)]));
  const unplaced = findings.filter((finding) => !places.get(finding));
  const facts = factsOf(step).map(([label, lines]): [string, Html[]] => [
    label,
    lines.map((line) => (FACTS_TO_COPY.includes(label) ? markup`<code>${line}</code>` : markup`<p>${line}</p>`)),
  ]);
  if (message) facts.push(["Closing message", [markup`<blockquote>${message}</blockquote>`]]);
  const needsALook = status === "blocked" || findings.some(({ fate }) => fate === "dismissed");
  return markup`<details class="card step"${needsALook && " open"}>
<summary class="row"><b>${id}</b><h3 class="wide">${title}</h3>
${findings.length > 0 && markup`<small>${plural(findings.length, "finding")}</small>`}
${step.change && counts(step.change)}
${step.attempts > 0 && markup`<small>${costText(step)}</small>`}
<small class="pill ${status}">${state}</small></summary>
<div id="step-${id}">
${terms(facts)}
${unplaced.map((finding) => findingNote(finding, describeFinding(finding)))}
${files.map((file) => fileView(file, places))}
${files.some(({ hidden }) => hidden) && markup`<small>All of it: <code>git show ${change?.revision}</code></small>`}
</div>
</details>`;
}

function counts({ added, removed }: Pick<FileDiff, "added" | "removed">): Html {
  return markup`<small><span class="done">+${added}</span> <span class="blocked">−${removed}</span></small>`;
}

/** A finding's line number is that of the files as they were reviewed, so its quote decides where it has one. */
function lineOf({ file, line, evidence, fate }: KeptFinding, files: FileDiff[]): DiffLine | undefined {
  const lines = files.find(({ path }) => path === file)?.lines?.filter(({ kind }) => kind !== "hunk") ?? [];
  const [quote = ""] = evidence.trim().split("\n");
  const quoted = quote ? lines.filter(({ text }) => text.includes(quote.trim())) : [];
  const isAtItsLine = ({ kind, number }: DiffLine): boolean => kind !== "removed" && number === line;
  if (quoted.length > 0) return quoted.find(isAtItsLine) ?? quoted[0];
  return fate === "fixed" ? undefined : lines.find(isAtItsLine);
}

function fileView(file: FileDiff, places: Map<KeptFinding, DiffLine | undefined>): Html {
  const { path, from, hidden, lines = [] } = file;
  const name = markup`<code class="wide">${from && `${from} → `}${path}</code><small>${hidden}</small>${counts(file)}`;
  if (lines.length === 0) return markup`<div class="file"><p class="row">${name}</p></div>`;

  const findings = [...places.keys()].filter((finding) => finding.file === path && places.get(finding));
  const rows = lines.map((line) => [
    markup`<p class="${line.kind}" data-line="${line.number}">${line.text.replaceAll("\r", "")}</p>`,
    findings.filter((finding) => places.get(finding) === line).map((finding) => findingNote(finding, finding.summary)),
  ]);
  const isOpen = findings.length > 0 || lines.length <= MAX_UNFOLDED_LINES;
  return markup`<details class="file"${isOpen && " open"}><summary class="row">${name}</summary><div class="diff">${rows}</div></details>`;
}

function findingNote(finding: KeptFinding, text: string): Html {
  return markup`<aside class="finding ${finding.fate}">
<small>${finding.label} · ${finding.perspectives.join(", ")}</small>
<p>${text}</p>
${fateText(finding)}
</aside>`;
}

/** The colours that steps have too. */
const COLOURS = { run: "done", reviewed: "in-progress", unmet: "blocked", unchecked: "pending" };

/** With the command that showed it, what that printed, and its screenshot. */
function criterionCard({ id, text, state, evidence, command, output, image }: CriterionRecord): Html {
  return markup`<details class="card criterion"${(state === "unmet" || image !== undefined) && " open"}>
<summary class="row"><b>${id}</b><h3 class="wide">${text}</h3><small class="pill ${COLOURS[state]}">${state}</small></summary>
<div>
<p>${evidence || "Nobody has spoken of it."}</p>
${command && markup`<pre><b>$ ${command}</b>\n${printable(output ?? "")}</pre>`}
${image && existsSync(image) && screenshot(image)}
</div>
</details>`;
}

function screenshot(path: string): Html {
  const source = `data:image/${IMAGE_TYPES[extname(path)]};base64,${readFileSync(path).toString("base64")}`;
  return markup`<img alt="The tester's screenshot" src="${source}">`;
}
