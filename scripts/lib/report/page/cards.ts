// The page's folded cards: a step, with each finding under the line of its diff that it is about, and a success criterion.
import { existsSync, readFileSync } from "node:fs";
import { extname } from "node:path";
import type { KeptFinding } from "../../../../schema/review.ts";
import type { CriterionRecord } from "../../review/rules/criteria.ts";
import { describeFinding } from "../../review/rules/findings.ts";
import { IMAGE_TYPES } from "../../review/tester.ts";
import { plural, printable } from "../../system/rules/text.ts";
import type { Change, DiffLine, FileDiff } from "../changes.ts";
import { factsOf, fateText, type StepReport } from "../rules/report.ts";
import { costText } from "../rules/spending.ts";
import { type Html, markup } from "./html.ts";

/** A longer diff is folded, unless it has a finding. */
const MAX_UNFOLDED_LINES = 80;

/** The anchor lies inside the fold, so that a link to it opens the fold. */
export function stepCard(step: StepReport, change: Change | undefined): Html {
  const files = change?.files ?? [];
  const places = new Map(step.findings.map((finding) => [finding, lineOf(finding, files)]));
  const unplaced = step.findings.filter((finding) => !places.get(finding));
  const facts = factsOf(step).map(
    ([label, lines]) =>
      markup`<dt>${label}</dt><dd data-fact="${label}">${lines.map((line) => markup`<p>${line}</p>`)}</dd>`,
  );
  const needsALook = step.status === "blocked" || step.findings.some(({ fate }) => fate === "dismissed");
  return markup`<details class="card step"${needsALook && " open"}>
${summary(step)}
<div id="step-${step.id}">
<dl>${facts}${step.message && markup`<dt>Closing message</dt><dd><blockquote>${step.message}</blockquote></dd>`}</dl>
${unplaced.map((finding) => findingNote(finding, describeFinding(finding)))}
${files.map((file) => fileView(file, places))}
${change && files.some(({ hidden }) => hidden) && markup`<p class="quiet">All of it: <code>git show ${change.revision}</code></p>`}
</div>
</details>`;
}

function summary(step: StepReport): Html {
  const figures = [
    step.findings.length > 0 && markup`<span>${plural(step.findings.length, "finding")}</span>`,
    step.change && counts(step.change),
    step.attempts > 0 && markup`<span>${costText(step)}</span>`,
  ];
  return markup`<summary>
<b>${step.id}</b><h3>${step.title}</h3><small>${figures}<span class="pill ${step.status}">${step.state}</span></small>
</summary>`;
}

function counts({ added, removed }: Pick<FileDiff, "added" | "removed">): Html {
  return markup`<span><span class="done">+${added}</span> <span class="blocked">−${removed}</span></span>`;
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

type Places = Map<KeptFinding, DiffLine | undefined>;

function fileView(file: FileDiff, places: Places): Html {
  const { path, from, hidden, lines = [] } = file;
  const name = markup`<code>${from && `${from} → `}${path}</code><small>${hidden && markup`<span>${hidden}</span>`}${counts(file)}</small>`;
  if (lines.length === 0) return markup`<div class="file"><p>${name}</p></div>`;

  const findings = [...places.keys()].filter((finding) => finding.file === path && places.get(finding));
  const rows = lines.map((line) => [
    markup`<p class="${line.kind}" data-line="${line.number}">${line.text.replaceAll("\r", "")}</p>`,
    findings.filter((finding) => places.get(finding) === line).map((finding) => findingNote(finding, finding.summary)),
  ]);
  const isOpen = findings.length > 0 || lines.length <= MAX_UNFOLDED_LINES;
  return markup`<details class="file"${isOpen && " open"}><summary>${name}</summary><div class="diff">${rows}</div></details>`;
}

function findingNote(finding: KeptFinding, text: string): Html {
  return markup`<aside class="finding ${finding.fate}">
<small>${finding.label} · ${finding.perspectives.join(", ")}</small>
<div>${text}</div>
<div class="fate">${fateText(finding)}</div>
</aside>`;
}

/** The colours that steps have too. */
const COLOURS = { run: "done", reviewed: "in-progress", unmet: "blocked", unchecked: "pending" };

/** With the command that showed it, what that printed, and its screenshot. */
export function criterionCard({ id, text, state, evidence, command, output, image }: CriterionRecord): Html {
  return markup`<details class="card criterion"${(state === "unmet" || image !== undefined) && " open"}>
<summary><b>${id}</b><h3>${text}</h3><small><span class="pill ${COLOURS[state]}">${state}</span></small></summary>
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
