// A pull request's body, built from the ledger.
import type { Ledger } from "../../../../schema/ledger.ts";
import { markdownTable, markdownText } from "../../system/rules/text.ts";
import { mermaidOf } from "./mermaid.ts";
import { notesOf, stepTable } from "./overview.ts";

/** GitHub refuses a body of more than 65,536 characters. */
const MAX_BODY_CHARACTERS = 65_000;

export function pullRequestBody(ledger: Ledger): string {
  const gates = (ledger.checked?.results ?? []).map(({ name, command, outcome }) => [name, command, outcome]);
  const list = (items: string[]): string => items.map((item) => `- ${markdownText(item)}`).join("\n");
  const sections = {
    Steps: stepTable(ledger),
    "Gates, on the merged result": gates.length > 0 ? markdownTable(["Gate", "Command", "Result"], gates) : "",
    ...Object.fromEntries(Object.entries(notesOf(ledger)).map(([title, items]) => [title, list(items)])),
    Graph: `\`\`\`mermaid\n${mermaidOf(ledger)}\n\`\`\``,
  };
  let body = `The plan is ${markdownText(ledger.planDoc)}.\n`;
  for (const [title, text] of Object.entries(sections).filter(([, content]) => content)) {
    const fits = body.length + text.length < MAX_BODY_CHARACTERS;
    body += `\n## ${title}\n\n${fits ? text : "Too long to show here; see `dev-loop status` and the commits."}\n`;
  }
  return body;
}
