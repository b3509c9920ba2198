// The shell reader must see every commit, write and decision that a line spells out, and none that it only mentions.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { UNKNOWN } from "../../../scripts/lib/shell/args.ts";
import { decisionsIn } from "../../../scripts/lib/shell/decisions.ts";
import { commitCallsIn } from "../../../scripts/lib/shell/git_calls.ts";
import { readShell } from "../../../scripts/lib/shell/read.ts";
import { test } from "../../support/harness.ts";
import { withSandbox } from "../../support/sandbox.ts";

const ALIASES = new Map(
  Object.entries({
    ci: "commit",
    st: "status",
    save: "!git add -A && git commit -m save",
    cm: '!f() { git ci -m "$1"; }; f',
    loop: "!git loop; git loop; git loop",
  }),
);
const callsOf = (line, cwd = "/repo") => readShell(line, cwd, "/home/me").calls;
const commitsOf = (line, cwd?) => commitCallsIn(callsOf(line, cwd), (name) => ALIASES.get(name), "/home/me");

function check(read, cases) {
  for (const [line, expected] of cases) assert.deepEqual({ line, read: read(line) }, { line, read: expected });
}

test("every labelled sample is judged as real git behaved, unless the commit hides in another program", () => {
  const folders = { main: "/repo", worktree: "/repo/.worktrees/demo", other: "/other" };
  const samples = readFileSync(new URL("../../samples/commands.jsonl", import.meta.url), "utf8")
    .trim()
    .split("\n");
  assert.ok(samples.length > 100);
  for (const { command, cwd, commits, indirect } of samples.map((line) => JSON.parse(line))) {
    const line = command.replace(/\{(MAIN|WORKTREE|OTHER)\}/g, (_, name) => folders[name.toLowerCase()]);
    const seen = commitsOf(line, folders[cwd]).some(({ dir }) => dir?.startsWith(folders.worktree));
    assert.equal(seen, commits && !indirect, line);
    assert.equal(readShell(line, "/", "/").unreadable, false, line);
  }
});

test("words and folders come out as bash itself expands them", () =>
  withSandbox(async (box) => {
    const here = box.at("a b");
    here.write("sub/deep/file", "");
    const lines = [
      `v='x  y'; e=; show $v "$v" a$v"b c" $e "$e" \\$v '$v' $'t\\tu' \${v}z`,
      `show ~ ~/x "~" x~ "$HOME" "$PWD" "$(pwd)" \`echo a b\``,
      `cd sub; pushd deep >/dev/null; show "$PWD"; popd >/dev/null; cd ..; cd - >/dev/null; show "$PWD"`,
      `(cd sub); cd sub | cat; x=$(cd sub && pwd); show "$PWD" "$x"`,
      `f() { shift; show "$@" "$1"; }; f one 'two three' four`,
      `for x in a 'b c'; do show "$x"; done; x+=d; eval 'show "$x"'`,
      `show "$(cat <<'EOF'\nit's \`a\` $b (c\n\nEOF\n)" "$(printf '%s\\n' a b)"`,
      `v=1; show "$(cat <<-EOF\n\tv=$v \\$v\n\tEOF\n)" "$(cat <<EOF\n\\$v \\\`\nEOF\n)"`,
    ];
    for (const line of lines) {
      const real = await here.launch(["bash", "-c", `show() { printf '<%s>' "$@"; }\n${line}`]).ended;
      const shown = readShell(line, here.dir, box.env.HOME).calls.filter(({ argv }) => argv[0] === "show");
      assert.equal(shown.flatMap(({ argv }) => argv.slice(1).map((word) => `<${word}>`)).join(""), real.stdout);
    }
  }));

test("a commit is found through shell syntax and wrappers, in the folder where it lands", () => {
  check(
    (line) => commitsOf(line).map(({ dir }) => dir),
    [
      ["sudo -u me env -C /a X=1 nohup nice -n 5 timeout -s KILL 5 git commit", ["/a"]],
      ["time git commit; ! git am p; ls | xargs -n 1 git cherry-pick", ["/repo", "/repo", "/repo"]],
      ["bash -euo pipefail <<'EOF'\ncd a\ngit commit\nEOF\ngit pull", ["/repo/a", "/repo"]],
      ["echo 'git commit' | sh; npx -c 'git commit'", ["/repo", "/repo"]],
      [`sh -c 'git -C "$1" commit' sh /a`, ["/a"]],
      ["for d in a b; do git -C $d -C c commit; done", ["/repo/a/c", "/repo/b/c"]],
      ["if x; then cd /a; else git commit; fi", ["/repo"]],
      ["while x; do case $y in a) git commit;; esac; done", ["/repo"]],
      ["cat <<EOF\n$(git commit)\nEOF\n[[ -n ${x:-$(git am)} ]]; diff <(git pull) b", ["/repo", "/repo", "/repo"]],
      ["cd /a & git commit", ["/repo"]],
      ["G='git -C /a'; $G commit; $(which git) commit", ["/a", "/repo"]],
      ["export GIT_DIR=/a/.git; bash -c 'git commit'; unset GIT_DIR; git commit", ["/a", "/repo"]],
      ["GIT_DIR=/a/.git; git --work-tree=/b commit", ["/repo"]],
      ['cd "$(mktemp -d)"; git commit; git save; cd ~/a; git commit', [undefined, undefined, "/home/me/a"]],
      ["git -c alias.x=commit x; git -C /a ci; git -C /b save", ["/repo", "/a", "/b"]],
      ["git merge --no-commit x; git merge -m --abort x", ["/repo", "/repo"]],
      ["f() { git commit; }; git st; git ci --dry-run; git loop; git --help commit; bash -nc 'git commit'", []],
    ],
  );
});

test("aliases are looked up only for words that git does not know", () => {
  const asked = [];
  const calls = callsOf("git status; git log; git commit; git $x; git -C /a lg");
  commitCallsIn(calls, (...question) => void asked.push(question), "/home/me");
  assert.deepEqual(asked, [["lg", "/a"]]);
});

test("a commit is plain only with the whole index, the hooks and signing", () => {
  const plain = ["git commit -qam x", "git commit -m -n", "git commit -uno -s -m x", "HUSKY=1 git ci -m x", "git save"];
  const others = [
    ...["--amend", "--amen", "-anm x", "--no-verify", "--fixup=HEAD", "--no-gpg-sign", "-m x a", "-- a", "$flags"].map(
      (args) => `git commit ${args}`,
    ),
    ...["HUSKY=0", "export SKIP=a;", "env HUSKY=0"].map((prefix) => `${prefix} git commit -m x`),
    "git -c core.hookspath=/dev/null ci -m x",
    "HUSKY=0 git save",
    "git merge x",
  ];
  check(
    (line) => commitsOf(line)[0].plain,
    [...plain.map((line) => [line, true]), ...others.map((line) => [line, false])],
  );
});

test("the message is read where the line holds all of it", () => {
  check(
    (line) => commitsOf(line)[0].message,
    [
      ["git commit -am'a=b' --message=c=d --message e", "a=b\n\nc=d\n\ne"],
      [`git commit -m "$(cat <<'EOF'\nStep 1: it's $x\n\nbody\nEOF\n)"`, "Step 1: it's $x\n\nbody"],
      ["git commit -F - <<EOF\nStep 1\nEOF", "Step 1"],
      ["cat <<EOF | git commit --file=-\nStep 1\nEOF", "Step 1"],
      ["git cm 'Step 1'", "Step 1"],
      ['git commit -m "at $(date)"', undefined],
      ["git commit -F file", undefined],
    ],
  );
});

test("writes are the paths that change, not those that are only read", () => {
  check(
    (line) =>
      callsOf(line, "/")
        .flatMap(({ writes }) => writes)
        .join(" "),
    [
      ["cat a <b >c 2>>d 2>&1 &>e; >f; { x; } >|g", "/c /d /e /f /g"],
      ["cd d; jq . a | sudo tee -a b ~/c | sponge ../e", "/d/b /home/me/c /e"],
      ["sed s/a/b/ a; sed -Ei.bak s/a/b/ b; sed -i '' s/a/b/ c; sed --in-place -e x d", "/b /c /d"],
      ["perl -Mstrict -ne print a; perl -pi -e s/a/b/ b", "/b"],
      ["cp a b; cp x/c .; cp h i j", "/b /b/a /c /j/h /j/i"],
      ["mv a b/; rm -rf -- -c", "/a /b/a /-c"],
      ['rm "$x/a"; cd "$x"; rm b /c', "/c"],
    ],
  );
});

test("a call carries its own text with its heredoc, and marks what cannot be known", () => {
  const [python, echo] = callsOf('python3 - <<EOF && echo "a$b"\nopen("x")\nEOF');
  assert.equal(python.source, 'python3 - <<EOF\nopen("x")\n');
  assert.deepEqual([echo.source, echo.argv], ['echo "a$b"', ["echo", `a${UNKNOWN}`]]);
});

test("a person's decision is found through every entry point", () => {
  const entries = [
    "dev-loop waive",
    '"${CLAUDE_PLUGIN_ROOT}/bin/dev-loop" waive',
    "node --no-warnings /p/bin/dev-loop waive",
    "npx -y dev-loop@latest waive",
    "npm exec -- dev-loop waive",
    "npm --prefix /p exec dev-loop -- waive",
    "pnpm dlx dev-loop waive",
    "pnpm exec tsx --tsconfig /p/tsconfig.json /p/scripts/waive.ts",
    'node --import tsx "$root/scripts/waive.ts"',
    "node node_modules/.bin/tsx scripts/waive.ts",
    "cd /p/scripts && ./waive.ts",
  ];
  check(
    (line) => decisionsIn(callsOf(line)),
    entries.map((entry) => [`${entry} key --reason why`, ["waive"]]),
  );
});

test("flags decide in any order and form, and a mention or --help decides nothing", () => {
  check(
    (line) => decisionsIn(callsOf(line)).join(", "),
    [
      ["dev-loop defer 2 --reason x; dev-loop amend --plan -; dev-loop defer 3", "defer, amend"],
      ["dev-loop finish --yes discard; dev-loop finish -- pr", "finish discard, finish pr"],
      ["dev-loop recover --json --adopt; dev-loop resume x --trust", "recover --adopt, resume --trust"],
      ["dev-loop review --findings=f; dev-loop init --replace --plan p", "review --findings, init --replace"],
      ["/p/scripts/review_plan.ts --continue", "review-plan --continue"],
      ["dev-loop waive --reason=-h -- --help", "waive"],
      ["v=merge; dev-loop finish $v", "finish merge"],
      ['dev-loop "$v"; dev-loop finish "$c"', "(a verb held in a variable), finish (a choice held in a variable)"],
      ["dev-loop waive --help; dev-loop finish merge -h; dev-loop recover --adopt --help; dev-loop help waive", ""],
      ['dev-loop; dev-loop finish; dev-loop finish keep; dev-loop recover; dev-loop init --plan "$p"', ""],
      ['echo dev-loop waive; grep waive scripts/waive.ts; dev-loop note "waive"; node lint.js scripts/waive.ts', ""],
    ],
  );
});

test("a broken or endless line is unreadable, and keeps the calls seen so far", () => {
  const lines = [
    "echo 'open",
    "echo $(if)",
    "bash -c 'echo \"open'",
    "f() { f; f; }; f",
    `x='eval "$x"; eval "$x"'; eval "$x"`,
    `${"for a in 1 2 3 4 5 6 7 8 9; do ".repeat(12)}x${"; done".repeat(12)}`,
    `${"env ".repeat(50_000)}x`,
    "$(".repeat(20_000),
  ];
  for (const line of lines) {
    const { calls, unreadable } = readShell(`git status\n${line}`, "/", "/");
    assert.deepEqual([unreadable, calls[0].argv], [true, ["git", "status"]], line.slice(0, 60));
  }
});

test("no line makes the reader throw, or yields a path that is not absolute and known", () => {
  const tokens =
    `git commit loop cm -C -c -m cd rm cp eval bash env xargs dev-loop finish f f() for in do done if then fi
    case esac constructor __proto__ x= $x "$@" \${x:- $( $(( ( ) { } [[ ]] < > <<E E <<< | & && ; ' " \` \\ ~ # --`.split(
      /\s+/,
    );
  const piece = fc.oneof(
    { weight: 9, arbitrary: fc.constantFrom(...tokens) },
    fc.string({ unit: "binary", maxLength: 3 }),
  );
  const pieces = fc.array(fc.tuple(piece, fc.constantFrom(" ", " ", " ", "", "\n")), { maxLength: 30, size: "max" });
  const property = fc.property(pieces, (parts) => {
    const line = parts.flat().join("");
    const calls = callsOf(line);
    decisionsIn(calls);
    const paths = [...calls.flatMap(({ cwd, writes }) => [cwd, ...writes]), ...commitsOf(line).map(({ dir }) => dir)];
    return paths.every((path) => path === undefined || (path.startsWith("/") && !path.includes(UNKNOWN)));
  });
  fc.assert(property, { seed: 1, numRuns: 5000 });
});
