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
import { type Html, markup, terms } from "./html.ts";

/** A longer diff is folded, unless it has a finding. */
const MAX_UNFOLDED_LINES = 80;
const FACTS_TO_COPY = ["Log", "Session"];

/** The anchor lies inside the fold, so that a link to it opens the fold. */
export function stepCard(step: StepReport, change: Change | undefined): Html {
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
export function criterionCard({ id, text, state, evidence, command, output, image }: CriterionRecord): Html {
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
