// `npm run bench`: how often five green steps run the suite and the setup, from `init` to the merge.
import { countRuns } from "../support/runs.ts";

const SETUPS = { "installs into the checkout": "mkdir -p node_modules/dep", "installs elsewhere": "true" };

for (const [kind, setup] of Object.entries(SETUPS)) {
  const { runs, setups } = await countRuns(setup);
  console.log(`Five steps, with a setup that ${kind}: ${runs} runs of the suite (≤ 10), ${setups} setups (≤ 4).`);
}
