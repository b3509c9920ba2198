// Lays out a foreign plan as one of ours: the background first, then a step for each open task.
import { quoted } from "../plan/rules/problem.ts";
import { clip, oneLine } from "../system/rules/text.ts";
import { type Block, blocksOf, endOfItem, headingOf, isBlank } from "./blocks.ts";
import { boxOf } from "./checkboxes.ts";
import type { ForeignPlan, ForeignTask } from "./foreign_plan.ts";
import { type DraftBlock, ours } from "./misreadings.ts";
import { dependenciesOfSteps } from "./step_order.ts";

const MAX_TITLE_LENGTH = 100;
/** Spec Kit's and Kiro's marks for parallel work and stories, and remarks on order and state. */
const TITLE_NOISE =
  /\[(?:P|US\d+)\]|\(P\)|\(depends on[^()]*\)|\(Priority: \w+\).*|\*\*|[\p{Extended_Pictographic}\ufe0f]/giu;

export function layOut(plan: ForeignPlan & { title: string }, sourceNote: string[]): DraftBlock[] {
  const dependencies = dependenciesOfSteps(plan.tasks);
  const done = plan.tasks.filter(({ isDone }) => isDone).flatMap(doneWork);
  const steps = plan.tasks
    .filter(({ isDone }) => !isDone)
    .map((task, at) => {
      const { open, ticked } = withoutTicked(task.body);
      if (ticked.length > 0) done.push(ours(`Of the work in step ${at + 1}:`, ""), ...ticked, ours(""));
      return stepOf({ ...task, body: open }, at + 1, dependencies[at]!);
    });
  return [
    ours(`# ${plan.title}`, ""),
    ...paragraph(plan.background),
    ...(sourceNote.length > 0 ? [ours("## Source", ""), ...paragraph(blocksOf(sourceNote.join("\n")))] : []),
    ...passedOverNote(plan.passedOver ?? []),
    ...(done.length > 0 ? [ours("## Already done", ""), ...done] : []),
    ...steps.flat(),
  ];
}

function passedOverNote(headings: string[]): DraftBlock[] {
  if (headings.length === 0) return [];
  const names = headings.map((heading) => quoted(heading)).join(", ");
  const note = `These parts of the source were kept as background. Make a step of any that is work: ${names}`;
  return [ours("## In no step", ""), ...paragraph(blocksOf(note))];
}

function doneWork({ goal, body }: ForeignTask): DraftBlock[] {
  return paragraph([...underStep(body), ...(goal ? blocksOf(`- **description**: ${goal}`) : [])]);
}

function stepOf({ title, goal, body }: ForeignTask, id: number, dependsOn: number[]): DraftBlock[] {
  const blocks: DraftBlock[] = underStep(body);
  const firstPart = blocks.findIndex((block, at) => at > 0 && boxOf(block) && /^\S/.test(block.text));
  const saysCriteria = blocks.slice(0, firstPart).some(({ text }) => /criteria/i.test(text));
  if (firstPart > 0 && !saysCriteria && !boxOf(blocks[0]!)) blocks.splice(firstPart, 0, ours("**Success criteria**:"));
  return [
    ours(`### Step ${id} — ${shortTitle(title)}`, `- **Depends on**: ${dependsOn.join(", ") || "none"}`),
    ...(goal ? blocksOf(`- **Goal**: ${goal}`) : []),
    ours(""),
    ...paragraph(blocks),
  ];
}

/** The task's whole first line stays in its text, so the title may be cut to what fits a commit's subject. */
function shortTitle(text: string): string {
  const plain = oneLine(text.slice(0, 1000).replace(TITLE_NOISE, "")).replace(/depends on/gi, "needs");
  const [sentence = ""] = plain.length > MAX_TITLE_LENGTH ? plain.split(/(?<=[\w`)]{3})[.;:] |。/) : [plain];
  const title = clip(sentence.replace(/^[\s:：.)\]—–―−-]+(?<=\s)|[\s:.#—–-]+$/g, ""), MAX_TITLE_LENGTH);
  return /[\p{L}\p{N}]/u.test(title) ? title : "Untitled";
}

/** The task's own heading is quoted, and those inside it go below ours. */
function underStep(body: Block[]): Block[] {
  const ownDepth = (body[0] && headingOf(body[0])?.depth) ?? 0;
  return body.map((block, at) => {
    const depth = headingOf(block)?.depth;
    if (depth === undefined) return block;
    const lower = Math.min(6, Math.max(depth, 3 + depth - ownDepth, 4));
    return { ...block, text: (at === 0 ? "> " : "#".repeat(lower - depth)) + block.text.trimStart() };
  });
}

/** Takes out each ticked box with what is indented under it, unless that holds an open box. */
function withoutTicked(body: Block[]): { open: Block[]; ticked: Block[] } {
  const open: Block[] = [];
  const ticked: Block[] = [];
  let at = 0;
  while (at < body.length) {
    const item = boxOf(body[at]!)?.isTicked ? body.slice(at, endOfItem(body, at)) : [];
    const isDone = item.length > 0 && !item.some((block) => boxOf(block)?.isTicked === false);
    const taken = isDone ? item : [body[at]!];
    for (const block of taken) (isDone ? ticked : open).push(block);
    at += taken.length;
  }
  return { open, ticked };
}

/** Without blank lines at its start or in a row, and with one at its end. */
function paragraph(blocks: DraftBlock[]): DraftBlock[] {
  const all = [...blocks, ours("")];
  return all.filter((block, at) => !isBlank(block) || (at > 0 && !isBlank(all[at - 1]!)));
}
