// The success criteria on the page, each with the command that showed it, what that printed, and its screenshot.
import { existsSync, readFileSync } from "node:fs";
import { extname } from "node:path";
import type { CriterionRecord } from "../../review/rules/criteria.ts";
import { IMAGE_TYPES } from "../../review/tester.ts";
import { printable } from "../../system/rules/text.ts";
import type { FullReport } from "../rules/report.ts";
import { type Content, type Html, markup } from "./html.ts";

/** The colours that steps have too. */
const COLOURS = { run: "done", reviewed: "in-progress", unmet: "blocked", unchecked: "pending" };

export function criteriaCards({ steps }: FullReport): Html[] {
  return steps.flatMap(({ status, criteria }) => (status === "done" ? criteria : [])).map(criterionCard);
}

function criterionCard({ id, text, state, evidence, command, output, image }: CriterionRecord): Html {
  return markup`<details class="card criterion"${(state === "unmet" || image !== undefined) && " open"}>
<summary><b>${id}</b><h3>${text}</h3><small><span class="pill ${COLOURS[state]}">${state}</span></small></summary>
<div>
<p>${evidence || "Nobody has spoken of it."}</p>
${command && markup`<pre><b>$ ${command}</b>\n${printable(output ?? "")}</pre>`}
${picture(image)}
</div>
</details>`;
}

function picture(path: string | undefined): Content {
  if (!path || !existsSync(path)) return "";
  const source = `data:image/${IMAGE_TYPES[extname(path)]};base64,${readFileSync(path).toString("base64")}`;
  return markup`<img alt="The tester's screenshot" src="${source}">`;
}
