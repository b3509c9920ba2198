// Imports real plans, and prints the steps of each for someone to judge. It also checks that no line was dropped.
// Usage: node --import tsx tests/bench/imports.ts [--untick] FILE...
// --untick opens every box and status first, so that a finished plan is read as it was before the work.
// A dated box stays ticked: it is a diary entry, written afterwards.
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { importPlan } from "../../scripts/lib/import/import_plan.ts";
import { droppedTexts } from "../pure/import/dropped_texts.ts";

const { values, positionals } = parseArgs({ allowPositionals: true, options: { untick: { type: "boolean" } } });

function unticked(text) {
  return text
    .replace(/^(\s*[-*] )\[[xX]\](?! \(\d{4}-)/gm, "$1[ ]")
    .replace(/(status"?: "?)(?:done|completed)/g, "$1pending")
    .replace(/("passes": )true/g, "$1false");
}

for (const path of positionals) {
  const written = new TextDecoder().decode(readFileSync(path));
  const text = values.untick ? unticked(written) : written;
  try {
    const { draft, steps } = importPlan({ text, path });
    const dropped = droppedTexts(text, draft);
    console.log(`${path}: ${steps.length} steps, ${dropped.length} texts dropped`);
    console.log(`    ${steps.map(({ title }) => title).join(" | ")}`);
    for (const lost of dropped) console.log(`    DROPPED ${lost}`);
  } catch (error) {
    console.log(`${path}: ${error.message}`);
  }
}
