// The words by which a heading tells work from the talk around it. Other languages' words for a step need no row
// here, since any word before a series of numbers counts. Those that are listed settle doubtful cases.

/** A pattern for any of the words. An underscore stands for a space. */
function anyOf(words: string): string {
  return words.trim().split(/\s+/).join("|").replaceAll("_", " ");
}

const STEP_WORDS = anyOf(`step task phase milestone stage part chunk slice wave sprint workstream commit pr fix action
  change etapa etape étape paso passo schritt fase tarea tarefa tâche aufgabe hito stap krok этап шаг задача фаза
  ステップ フェーズ タスク 阶段 階段 步骤 步驟 步 任务 任務 단계 작업`);

/** Before a number, as in "Phase 2". */
export const STEP_WORD = new RegExp(`^(?:${STEP_WORDS})s?$`, "i");

/** Numbered things that are no work. */
export const OTHER_NUMBERED = new RegExp(
  `(?:^| )(?:${anyOf(`option alternative approach finding scenario problem question risk decision example test case
  appendix requirement figure table round iteration cause note gap flow version v rule principle adr q d
  方案 案 选项 問題 问题 opción opção вариант`)})$`,
  "i",
);

/** A heading under which the work is listed. */
export const WORK_SECTION = new RegExp(
  anyOf(`implement changes steps tasks phases milestones plan\\b edits to-?dos?\\b work\\b fixes actions execution
  files_to_\\w+ 実装 手順 変更内容 实施 实现 實作 步骤 任务 구현 작업
  implementa cambios mudanças pasos umsetzung schritte étapes`),
  "i",
);

const QUALIFIERS = anyOf("key open manual current technical design architectural final post-implementation");
const OTHER_TOPICS = anyOf(`context background overview summary problem goals? non-goals? purpose motivation root_cause
  findings analysis research current_state options alternatives decisions? questions risks? assumptions constraints
  requirements prerequisites verification validation acceptance success definition_of_done test_plan checklist
  testing_(?:plan|strategy|checklist) dependencies parallel notes? references appendix progress surprises outcomes
  rollback out_of_scope future use_cases case_studies examples scenarios changes_(?:applied|made)
  contexto verificación verificação`);
/** These scripts put no space after a word. */
const OTHER_TOPICS_UNSPACED = anyOf("設計判断 背景 概要 検証 対象外 收束 収束 验证 验收 风险 검증 배경");

/** A heading under which nothing is work, though it may be numbered or have boxes. */
export const OTHER_SECTION = new RegExp(
  `^\\P{L}*(?:(?:(?:${QUALIFIERS}) )?(?:${OTHER_TOPICS})\\b|${OTHER_TOPICS_UNSPACED})`,
  "iu",
);

/** The closing chapters of a document that numbers all of its sections, steps or not. */
export const CLOSING_CHAPTER = new RegExp(
  `^(?:${anyOf(`verification out_of_scope references risks open_questions summary conclusion notes cautions diagram
  appendix timeline files_to_\\w+ (?:implementation|execution)_(?:order|phases) (?:immediate_)?next_(?:steps?|tasks?)
  (?:success|acceptance)_criteria definition_of_done rollback_plan`)})\\b`,
  "i",
);

const STILL_THE_TOPIC =
  anyOf(`and or of for to in on from per after before analysis approach assessment checklists? checks?
  commands criteria estimates? gates? graph log metrics mitigations? notes opportunities order plan results statement
  steps strategy summary tests? tracking`);
const ANOTHER_NOUN = new RegExp(`^ (?!(?:${STILL_THE_TOPIC})\\b)\\p{L}`, "iu");

/** "Background jobs" and "Timeline view" are things to build. "Risks and limits" and "Verification plan" are not. */
export function onlyBeginsAs(topic: RegExp, title: string): boolean {
  return ANOTHER_NOUN.test(title.replace(topic, ""));
}
