// A repository with a running plan, and the moves that tests make in it.
import assert from "node:assert/strict";
import { makeRepo, place, ROOT, withSandbox } from "./sandbox.ts";

export const LEDGER = ".claude/dev-state.json";
/** Red while a file named `broken` exists. */
export const GATE = "--gate 'test=! test -e broken'";

/** A plan whose steps have these extra lines, such as "- **Depends on**: 1". */
export function planOf(...extras) {
  const steps = extras.map(
    (extra, index) => `### Step ${index + 1} — Part ${index + 1}\n- **Goal**: do ${index + 1}\n${extra}\n`,
  );
  return `# Demo\n\n${steps.join("\n")}`;
}

export function workAt(dir, env) {
  const work = place(dir, env);
  const ledger = () => JSON.parse(work.read(LEDGER));
  return {
    ...work,
    ledger,
    statuses: () => ledger().steps.map((step) => step.status),
    /** As a person would, by hand. */
    editLedger(change) {
      const edited = ledger();
      change(edited);
      work.write(LEDGER, JSON.stringify(edited));
    },
    message: () => work.git("log", "-1", "--format=%B"),
    async doStep(files, id = "") {
      await work.dl(`start ${id}`);
      for (const [name, content] of Object.entries(files)) work.write(name, content);
      await work.dl("gate");
      return work.dl("commit");
    },
  };
}

export async function startPlan(repo, plan = planOf("", ""), flags = `${GATE} --no-review`) {
  const init = await repo.dl(`init --plan - ${flags} --json`, 0, { input: plan });
  return { ...workAt(init.json.worktree, repo.env), planDoc: init.json.planDoc, said: init.json.messages.join("\n") };
}

/** `before(repo, box)` runs ahead of `init`. */
export function withPlan(options, body) {
  return withSandbox(async (box) => {
    const repo = makeRepo(box, options.files);
    await options.before?.(repo, box);
    return body({ box, repo, work: await startPlan(repo, options.plan, options.flags) });
  });
}

/** Gives `repo` a bare `origin` beside it. */
export function addOrigin(repo, box) {
  repo.git("init", "-q", "--bare", box.at("origin.git").dir);
  repo.git("remote", "add", "origin", box.at("origin.git").dir);
  repo.git("push", "-qu", "origin", "main");
}

export function clone(box, name, ...flags) {
  box.at().git("clone", "-q", ...flags, "origin.git", name);
  return workAt(box.at(name).dir, box.env);
}

export function commitFiles(where, files, message = "Someone's change") {
  for (const [name, content] of Object.entries(files)) where.write(name, content);
  where.git("add", "--", ...Object.keys(files));
  where.git("commit", "-qm", message);
}

/** Runs a hook as Claude Code does. `decision` is undefined where it stays silent. */
export async function hook(where, name, payload, { root = ROOT, env = {} } = {}) {
  const input = JSON.stringify({ session_id: "A", cwd: where.dir, ...payload });
  const { code, json, stdout, stderr } = await where.launch(["node", `${root}/hooks/launch.cjs`, name], { input, env })
    .ended;
  assert.deepEqual([code, stderr], [0, ""]);
  const { permissionDecision, permissionDecisionReason, additionalContext } = json?.hookSpecificOutput ?? {};
  const text = permissionDecisionReason ?? additionalContext ?? json?.reason ?? json?.systemMessage ?? stdout;
  assert.ok(root !== ROOT || !/hook failed/.test(text), text);
  return { decision: permissionDecision ?? json?.decision, text };
}

export function bash(where, command, options?) {
  return hook(where, "guard_bash", { tool_name: "Bash", tool_input: { command } }, options);
}

export function edit(where, file, payload = {}) {
  return hook(where, "guard_edit", { tool_name: "Edit", tool_input: { file_path: file }, ...payload });
}

/** The options for a verb that runs in a Claude Code session's shell. */
export function inSession(session, pid = "111") {
  return { env: { CLAUDE_CODE_SESSION_ID: session, CLAUDE_PID: pid } };
}

/** A plan whose review has one reviewer, for `reviewWith`. */
export function reviewedPlanOf(...extras) {
  return `---\nreview: { perspectives: [correctness] }\n---\n${planOf(...extras)}`;
}

/** Opens a round on the gated files and fills it, as a person may. Returns `review`'s result. */
export function reviewWith(work, findings = []) {
  const input = JSON.stringify([{ perspective: "correctness", findings }]);
  return work.sh("dev-loop review >/dev/null && dev-loop review --findings -", undefined, { input });
}
