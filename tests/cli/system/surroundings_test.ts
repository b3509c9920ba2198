// The machine and the user's git around a verb: a signer, a hook that does damage, sleep, and odd settings.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { rare, test } from "../../support/harness.ts";
import { addOrigin, clone, GATE, planOf, withPlan } from "../../support/plan.ts";
import { isAlive, makeRepo, until, withSandbox } from "../../support/sandbox.ts";

const READY_TO_COMMIT = "dev-loop start && echo x > b && dev-loop gate";

function useSigner(box, work, script) {
  box.at("home").write("signer", `#!/bin/sh\n${script}\n`, 0o755);
  work.git("config", "commit.gpgSign", "true");
  work.git("config", "gpg.program", box.at("home").path("signer"));
}

test("a signer that fails is named, with git's words, and the step stays verified", () =>
  withPlan({}, async ({ box, work }) => {
    await work.sh(READY_TO_COMMIT, 0);
    useSigner(box, work, "exit 2");
    const { out, next } = await work.dl("commit", 4);
    assert.match(out, /the signer failed.*gpg failed to sign/);
    assert.match((await work.sh(next)).out, /gpg failed to sign/);
    work.git("config", "commit.gpgSign", "false");
    await work.dl("commit");
  }));

test("a signer that waits is shown, and ended at its limit", () =>
  withPlan({}, async ({ box, work }) => {
    work.editLedger((ledger) => (ledger.gateTimeout = 3));
    await work.sh(READY_TO_COMMIT, 0);
    useSigner(box, work, 'echo $$ > "$HOME/pid"; git config user.name; sleep 100');
    const { out } = await work.dl("commit", 4);
    assert.match(out, /Waiting for the signer[^]*the signer did not answer/);
    await until(() => !isAlive(box.at("home").read("pid")), "the signer ended");
  }));

rare("a slow hook does not count against the signer, and the commit is signed", () =>
  withPlan({}, async ({ repo, work }) => {
    work.editLedger((ledger) => (ledger.gateTimeout = 3));
    await work.sh(`${READY_TO_COMMIT} && ssh-keygen -q -t ed25519 -N '' -f ~/key`, 0);
    await work.sh("git config gpg.format ssh && git config user.signingKey ~/key && git config commit.gpgSign true", 0);
    repo.write(".git/hooks/commit-msg", "#!/bin/sh\nsleep 4\n", 0o755);
    await work.dl("commit");
    assert.match(work.git("cat-file", "commit", "HEAD"), /BEGIN SSH SIGNATURE/);
  }),
);

rare("an ssh key that cannot sign a squash is named as the signer's failure", () =>
  withPlan({ plan: planOf("") }, async ({ work }) => {
    await work.doStep({ b: "x" });
    await work.sh("git config gpg.format ssh && git config user.signingKey ~/no && git config commit.gpgSign true", 0);
    assert.match((await work.dl("finish merge --squash", 4)).out, /the signer failed/);
  }),
);

rare("a submodule's remote that does not answer is given up on", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box);
    repo.git("config", "--global", "protocol.file.allow", "always");
    repo.git("submodule", "add", "-q", makeRepo(box, { f: "f" }, "lib").dir, "lib");
    repo.git("commit", "-qm", "Add lib");
    repo.git("config", "submodule.lib.url", `file://${box.at("lib").dir}`);
    repo.git("config", "--global", "uploadpack.packObjectsHook", "sleep 100 #");
    const env = { DEV_LOOP_REMOTE_TIMEOUT: "1" };
    const { out } = await repo.dl(`init --plan - ${GATE}`, 4, { input: planOf(""), env });
    assert.match(out, /Cannot check out lib: no answer in 1 s/);
  }),
);

test("a remote that does not answer is shown, and given up on", () =>
  withPlan({ before: addOrigin }, async ({ work }) => {
    work.git("config", "remote.origin.uploadpack", "sleep 100 #");
    const { out } = await work.sh("DEV_LOOP_REMOTE_TIMEOUT=3 dev-loop sync");
    assert.match(out, /Waiting for origin[^]*Gave up waiting for origin/);
  }));

const DAMAGING_HOOK =
  '#!/bin/sh\ncd "$(mktemp -d "$HOME/XXXXXX")" && git init -q && git config user.email t@t.invalid\n';

test("settings that a hook's tests change are put back, and the cause is named", () =>
  withPlan({}, async ({ repo, work }) => {
    repo.write(".git/hooks/pre-commit", `${DAMAGING_HOOK}git config tests.run $$\n`, 0o755);
    const { out } = await work.doStep({ b: "x" });
    assert.match(out, /tests\.run had become \d+; to undo that: git config/);
    assert.match(out, /core\.bare had become true[^]*unset \$\(git rev-parse --local-env-vars\)/);
    assert.equal(repo.git("config", "core.bare"), "false");
    assert.equal(work.git("log", "-1", "--format=%ae"), "test@example.invalid");
  }));

rare("time asleep counts against no gate, and frees no lock", () => {
  const gate = 'test ! -e slow || { echo $$ > "$HOME/pid"; until test -e "$HOME/go"; do sleep .1; done; }';
  return withPlan({ flags: `--no-review --gate-timeout 8 --gate 'test=${gate}'` }, async ({ box, work }) => {
    await work.sh("dev-loop start && touch slow", 0);
    const running = work.launch(["dev-loop", "gate"]);
    await until(() => box.at("home").has("pid"), "the gate started");
    const waiting = work.launch(["dev-loop", "start"]);
    let waitingSaid = "";
    waiting.child.stderr.on("data", (chunk) => (waitingSaid += chunk));
    await until(() => waitingSaid.includes("Waiting"), "the second verb waited");

    // To a process, being stopped is as good as the machine's sleep. The one that waits wakes first.
    for (const { child } of [waiting, running]) child.kill("SIGSTOP");
    await sleep(9000);
    waiting.child.kill("SIGCONT");
    await sleep(300);
    running.child.kill("SIGCONT");
    await sleep(300);
    box.at("home").write("go", "");
    const { code, out } = await running.ended;
    assert.equal(code, 0, out);
    assert.equal((await waiting.ended).code, 0);
  });
});

const ODD_SETTINGS = `
[color]\nui = always\ndiff = always\nstatus = always\n[column]\nui = always
[grep]\npatternType = fixed\nlineNumber = true
[diff]\nnoprefix = true\nrelative = true\nignoreSubmodules = all\nexternal = false\norderFile = no-such-file
[status]\nbranch = true\nshowUntrackedFiles = no\nshowStash = true
[log]\nshowSignature = true\ndecorate = full\nfollow = true\n[format]\npretty = oneline
[i18n]\nlogOutputEncoding = UTF-16\ncommitEncoding = ISO-8859-1\n[submodule]\nrecurse = true\n`;
const ODD_VARIABLES = {
  GIT_LITERAL_PATHSPECS: "1",
  GIT_TRACE: "1",
  GIT_DIFF_OPTS: "-u0",
  GIT_CONFIG: "/dev/null",
  LANGUAGE: "de",
};

test("under odd git settings a plan is committed, parked, handed over and merged", () =>
  withPlan({ before: addOrigin, flags: `${GATE} --no-review` }, async ({ box, work }) => {
    box.at("home").write(".gitconfig", box.at("home").read(".gitconfig") + ODD_SETTINGS);
    const odd = { env: ODD_VARIABLES };
    await work.sh("dev-loop start && dev-loop note café && echo x > é && dev-loop gate && dev-loop commit", 0, odd);
    work.git("push", "-q", "origin", "HEAD");

    const mate = clone(box, "mate");
    const { json } = await mate.dl("resume demo --trust --json", 0, odd);
    const theirs = mate.at(".worktrees/demo");
    assert.match(json.messages.join("\n"), /1 of 2 steps done/);
    assert.match(theirs.read(".claude/dev-state.json"), /café/);
    await theirs.sh("dev-loop start && echo y > c && dev-loop defer 2 --reason later && dev-loop start 2", 0, odd);
    await theirs.sh("dev-loop gate && dev-loop commit && dev-loop finish merge", 0, odd);
    assert.equal(mate.read("c"), "y\n");
  }));
