// Says where a plan asks less of its steps than the project's own settings do.
import { Label, ReviewSettings, type Settings, type WrittenSettings } from "../../../../schema/settings.ts";
import { gatesOf, settingsFrom } from "./settings.ts";

const PROBES_BY_STRENGTH = ["off", "warn", "stop"];

/** One plain clause for each way in which `plan` is weaker than `.dev-loop.yml`. No such file asks for nothing. */
export function weakerThanProject(plan: Settings, written: WrittenSettings | undefined): string[] {
  if (!written) return [];
  const project = settingsFrom({ review: true }, written);
  const weaker = [...weakerGates(plan, project), ...weakerReview(plan.review, project.review)];
  if (PROBES_BY_STRENGTH.indexOf(plan.probes) < PROBES_BY_STRENGTH.indexOf(project.probes)) {
    weaker.push(`probes is ${plan.probes}, not ${project.probes}`);
  }
  if (project.signoff && !plan.signoff) weaker.push("commits are not signed off");
  return weaker;
}

/** Nobody can tell whether another command checks as much, so any other command counts. */
function weakerGates(plan: Settings, project: Settings): string[] {
  const planned = gatesOf(plan);
  const weaker: string[] = [];
  for (const { name, command, quick, knownRed, retries = 0 } of gatesOf(project)) {
    const gate = planned.find((other) => other.command === command) ?? planned.find((other) => other.name === name);
    if (!gate) {
      weaker.push(`the gate ${name} (${command}) is left out`);
      continue;
    }
    if (gate.command !== command) weaker.push(`the gate ${name} runs "${gate.command}", not "${command}"`);
    if (gate.quick && gate.quick !== quick) weaker.push(`for each step, the gate ${name} runs only "${gate.quick}"`);
    if (gate.knownRed && !knownRed) weaker.push(`the gate ${name} may keep its old failures`);
    if ((gate.retries ?? 0) > retries) weaker.push(`the gate ${name} has retries: ${gate.retries}, not ${retries}`);
  }
  return weaker;
}

function weakerReview(plan: Settings["review"], project: Settings["review"]): string[] {
  if (!project?.enabled) return [];
  if (!plan?.enabled) return ["the review is off"];
  const weaker: string[] = [];
  if (Label.options.indexOf(plan.blockOn) < Label.options.indexOf(project.blockOn)) {
    weaker.push(`the review blocks on "${plan.blockOn}", not on "${project.blockOn}"`);
  }
  return [...weaker, ...fewerPerspectives(plan, project)];
}

function fewerPerspectives({ perspectives }: ReviewSettings, project: ReviewSettings): string[] {
  if (project.perspectives.length === 0 && perspectives.length > 0) {
    return [`the review looks only at ${perspectives.join(", ")}, whatever a step changes`];
  }
  const missing = project.perspectives.filter((name) => !perspectives.includes(name));
  return missing.length > 0 ? [`the review leaves out ${missing.join(", ")}`] : [];
}
