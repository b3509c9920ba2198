// The tutorial's commands run as printed, in one shell, and print what it says they do.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "../../support/harness.ts";
import { ROOT, withSandbox } from "../../support/sandbox.ts";

const MARK = "=== the next block ===";

test("each block of the tutorial prints the lines that follow it", () =>
  withSandbox(async (box) => {
    const page = readFileSync(`${ROOT}/docs/getting-started.md`, "utf8");
    const blocks = [...page.matchAll(/```sh\n([^]*?)```\n(?:\n```text\n([^]*?)```)?/g)];
    const script = blocks.map(([, commands]) => commands).join(`echo '${MARK}'\n`);
    const { stdout } = await box.at("home").launch(["bash", "-c", `exec 2>&1\n${script}`]).ended;
    const outputs = stdout.split(MARK);

    assert.ok(blocks.length > 5);
    for (const [index, [, commands, expected = ""]] of blocks.entries()) {
      for (const line of expected.split("\n").filter(Boolean)) {
        assert.ok(outputs[index].includes(line), `"${line}" is missing after:\n${commands}\n${outputs[index]}`);
      }
    }
    assert.match(box.at("home", "shop").read("price.js"), /Math\.round/);
  }));
