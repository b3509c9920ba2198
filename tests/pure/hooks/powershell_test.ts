// PowerShell lines, as the shell guard reads them.
import assert from "node:assert/strict";
import { shellLineOf } from "../../../hooks/lib/shell_line.ts";
import { decisionsIn } from "../../../scripts/lib/shell/decisions.ts";
import { commitCallsIn } from "../../../scripts/lib/shell/git_calls.ts";
import { test } from "../../support/harness.ts";

function callsOf(command) {
  const { calls, unreadable } = shellLineOf({ cwd: "/work", tool_name: "PowerShell", tool_input: { command } });
  assert.equal(unreadable, false, command);
  return calls;
}

function commitsOf(line) {
  return commitCallsIn(callsOf(line), () => undefined, "/home");
}

test("a commit is found, with its folder, however it is grouped or called", () => {
  const folders = {
    "git add -A; git commit -m x": "/work",
    "git add -A; if ($?) { git commit -m x } else { Write-Host no }": "/work",
    "& git.exe commit -m x 2>&1 | Out-Null": "/work",
    "$out = git commit -m x": "/work",
    "$script:out = Git commit -m x": "/work",
    "$log.lines += git commit -m x": "/work",
    "${out} = git commit -m x": "/work",
    "$out['a'] = git commit -m x": "/work",
    "& '/opt/my tools/GIT.EXE' commit -m x": "/work",
    "pwsh -ExecutionPolicy Bypass -c 'Set-Location sub; $out = git commit -m x'": "/work/sub",
    "pwsh -Command { git commit -m x }": "/work",
    "pwsh -c 'Set-Location sub'; git commit -m x": "/work",
    "Write-Output (git commit -m x)": "/work",
    "1..2 | ForEach-Object { git commit -m x }": "/work",
    "try { git commit -m x } finally { Pop-Location }": "/work",
    "Invoke-Expression 'git commit -m x'": "/work",
    "git `\n commit -m x": "/work",
    "Set-Location -Path .\\sub; git commit -m x": "/work/sub",
    "push-location '/other one' && git commit -m x": "/other one",
  };
  for (const [line, folder] of Object.entries(folders)) {
    assert.deepEqual(
      commitsOf(line).map(({ dir }) => dir),
      [folder],
      line,
    );
  }
});

test("a commit that is only mentioned is none", () => {
  const lines = ["Write-Host 'git commit; it''s done'", 'git log --grep "{ git commit }"', "git status # git commit"];
  for (const line of lines) assert.deepEqual(commitsOf(line), [], line);
});

test("PowerShell is followed from a Bash line too, but not into a script file", () => {
  const commitsInBash = (command) => {
    const { calls } = shellLineOf({ cwd: "/work", tool_name: "Bash", tool_input: { command } });
    return commitCallsIn(calls, () => undefined, "/home").length;
  };
  assert.equal(commitsInBash("pwsh -Command 'if ($?) { git commit -m x }'"), 1);
  assert.equal(commitsInBash("pwsh notes.ps1 'git commit -m x'"), 0);
});

test("a here-string is a commit's message", () => {
  assert.equal(commitsOf("git commit -m @'\nStep 1: It's (done)\n'@")[0].message, "Step 1: It's (done)");
});

test("cmdlets that write a file are seen to", () => {
  const lines = ["Set-Content -Path .claude\\dev-state.json -Value x", "'{}' | Out-File .claude/dev-state.json"];
  for (const line of [...lines, "Remove-Item .claude/dev-state.json"]) {
    assert.ok(
      callsOf(line).some(({ writes }) => writes.includes("/work/.claude/dev-state.json")),
      line,
    );
  }
});

test("a person's decision is found", () => {
  assert.deepEqual(decisionsIn(callsOf("if ($true) { & Dev-Loop finish merge }")), ["finish merge"]);
});
