// What the plan and its people have said beyond a step's own text. The brief and the packets both carry it, kept short.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import { LEDGER } from "../../ledger/rules/own_files.ts";
import { learningText } from "../../ledger/rules/steps.ts";
import { clip, oneLine, plural } from "../../system/rules/text.ts";

const MAX_BACKGROUND_CHARS = 4000;
const MAX_NOTE_CHARS = 500;
const MAX_NOTES_CHARS = 3000;
const MAX_NOTES = 25;

/** The plan's text outside its steps, or where to read a long one. */
export function backgroundText(ledger: Ledger, root: string, background: string): string {
  if (background.length <= MAX_BACKGROUND_CHARS) return background.trim();
  return `It is too long to repeat here. Read the text outside the steps in ${root}/${ledger.planDoc}`;
}

export function answerLines({ answers = [] }: Step): string[] {
  return answers.map(({ question, answer }) => (question ? `Asked: ${question} Answer: ${answer}` : answer));
}

/** The notes that fit, in their order. Those that name one of the step's files go first, and then the newest. */
export function noteLines(ledger: Ledger, step: Step, root: string): string[] {
  const notes = ledger.globalLearnings.map((learning) => oneLine(learningText(learning)));
  const newestFirst = notes.toReversed();
  const aboutItsFiles = newestFirst.filter((note) => step.files.some((file) => note.includes(file)));
  const wanted = [...new Set([...aboutItsFiles, ...newestFirst])];
  if (wanted.length <= MAX_NOTES && wanted.join("").length <= MAX_NOTES_CHARS) return [...new Set(notes)];

  const chosen = new Set<string>();
  let room = MAX_NOTES_CHARS;
  for (const note of wanted.slice(0, MAX_NOTES)) {
    room -= Math.min(note.length, MAX_NOTE_CHARS);
    if (room < 0) break;
    chosen.add(note);
  }
  const shown = [...new Set(notes)].filter((note) => chosen.has(note)).map((note) => clip(note, MAX_NOTE_CHARS));
  const where = `All are whole under "globalLearnings" in ${root}/${LEDGER}`;
  return [...shown, `(${shown.length} of ${plural(notes.length, "note")}. ${where})`];
}
