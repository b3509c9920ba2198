// Another tool's plan, as each of the three readers gives it.
import type { Block } from "./blocks.ts";

export interface ForeignTask {
  title: string;
  goal?: string;
  /** All of its own text, its first line included. */
  body: Block[];
  /** Ticked off or cancelled. */
  isDone: boolean;
  /** What the source calls it and its parts: "2", "2.1", "T004". */
  ids: string[];
  /** The ids that it says it waits for. Undefined where it says nothing, and so follows the task before it. */
  needs?: string[];
  /** The ids that its parts wait for. */
  partsNeed?: string[];
}

export interface ForeignPlan {
  title?: string;
  background: Block[];
  tasks: ForeignTask[];
  /** The titles of what is in the background and yet may be work. */
  passedOver?: string[];
}

/** Where a task lies among a document's blocks. */
export interface TaskSpan {
  start: number;
  /** One past its last block. */
  end: number;
  title: string;
  id?: string;
  /** The word before its number, such as "milestone". */
  label?: string;
}
