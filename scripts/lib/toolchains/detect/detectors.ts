// What to propose for each ecosystem. To add one, write a function and list it in DETECTORS.
// Prefer the form of a command that runs everything, since a red baseline is compared failure by failure.
import { command } from "../../system/rules/text.ts";
import { ECOSYSTEMS } from "../ecosystems.ts";
import { denoTasks } from "../follow/package_scripts.ts";
import { taskFilesIn } from "../follow/targets.ts";
import { hazardOf } from "./hazards.ts";
import { node } from "./node.ts";
import { type Detected, type Detector, hasAny, isShared, type ProjectOnDisk, readAll, topFiles } from "./project.ts";
import { python } from "./python.ts";

export const DETECTORS: Record<string, Detector> = {
  node,
  deno,
  cargo,
  go,
  python,
  maven,
  gradle,
  ruby,
  elixir,
  dotnet,
};

/** A generated Makefile may have thousands, and each one tried is followed to its end. */
const MAX_TARGETS = 60;

function deno(project: ProjectOnDisk): Detected | undefined {
  const settings = readAll(project, ECOSYSTEMS.deno.markers);
  if (!hasAny(project, ECOSYSTEMS.deno.markers)) return undefined;
  const lockfile = ECOSYSTEMS.deno.lockfiles[0]!;
  const tasks = denoTasks(project);
  const task = (...names: string[]): string[] =>
    names.filter((name) => tasks.has(name)).map((name) => `deno task ${name}`);
  return {
    gates: {
      typecheck: [...task("typecheck", "check"), "deno check ."],
      lint: [...task("lint"), "deno lint"],
      build: task("build"),
      test: [...task("test"), "deno test"],
    },
    setup: isShared(project, lockfile) && "deno install --frozen",
    lockfile: settings.includes('"imports"') && !/"lock": *false/.test(settings) && lockfile,
  };
}

function cargo(project: ProjectOnDisk): Detected | undefined {
  if (!hasAny(project, ECOSYSTEMS.cargo.markers)) return undefined;
  return {
    gates: {
      typecheck: "cargo check --workspace",
      lint: "cargo clippy --workspace --tests -- -D warnings",
      format: topFiles(project, /^\.?rustfmt\.toml$/).length > 0 && "cargo fmt --all -- --check",
      test: "cargo test --workspace --no-fail-fast",
    },
    lockfile: ECOSYSTEMS.cargo.lockfiles[0],
    leaves: ["target/"],
  };
}

function go(project: ProjectOnDisk): Detected | undefined {
  // `./...` stops at a module's edge, so a workspace's modules are named one by one.
  const used = [...(project.read("go.work") ?? "").matchAll(/^(?:use)?[ \t]*(\.[\w./-]*)/gm)].map((match) => match[1]);
  if (used.length === 0 && !project.has("go.mod")) return undefined;
  const packages = (used.length > 0 ? used : ["."]).map((folder) => `${folder?.replace(/\/$/, "")}/...`).join(" ");
  return {
    gates: {
      lint: `${topFiles(project, /^\.golangci\./).length > 0 ? "golangci-lint run" : "go vet"} ${packages}`,
      build: `go build -o /dev/null ${packages}`, // Without -o, a lone main package leaves its binary behind.
      test: `go test ${packages}`,
    },
  };
}

function maven(project: ProjectOnDisk): Detected | undefined {
  const pom = project.read("pom.xml");
  if (pom === undefined) return undefined;
  const goals = /<defaultGoal>([^<]*)</.exec(pom)?.[1]?.trim().split(/\s+/) ?? [];
  const isGate =
    goals.some((goal) => ["test", "package", "verify"].includes(goal)) && !hazardOf(project, ["mvn", ...goals]);
  const mvn = `${project.has("mvnw") ? "./mvnw" : "mvn"} --batch-mode --fail-at-end`;
  return { gates: { test: isGate ? mvn : `${mvn} verify` }, leaves: ["target/"] };
}

function gradle(project: ProjectOnDisk): Detected | undefined {
  if (!hasAny(project, ECOSYSTEMS.gradle.markers)) return undefined;
  return {
    gates: { test: `${project.has("gradlew") ? "./gradlew" : "gradle"} build --continue` },
    leaves: [".gradle/"],
  };
}

function ruby(project: ProjectOnDisk): Detected | undefined {
  if (!hasAny(project, ECOSYSTEMS.ruby.markers)) return undefined;
  return {
    gates: {
      typecheck: project.has("sorbet/config") && "bundle exec srb tc",
      lint: [
        project.has(".standard.yml") && "bundle exec standardrb --no-fix",
        project.has(".rubocop.yml") && "bundle exec rubocop",
      ],
      test: [
        (project.has(".rspec") || project.has("spec/spec_helper.rb")) && "bundle exec rspec",
        project.has("bin/rails") && "bin/rails test",
        project.has("Rakefile") && project.has("test") && "bundle exec rake test",
      ],
    },
    setup: "bundle install",
    lockfile: ECOSYSTEMS.ruby.lockfiles[0],
  };
}

function elixir(project: ProjectOnDisk): Detected | undefined {
  const manifest = project.read("mix.exs");
  if (manifest === undefined) return undefined;
  return {
    gates: {
      lint: manifest.includes("{:credo,") && "mix credo",
      format: project.has(".formatter.exs") && "mix format --check-formatted",
      build: "mix compile --warnings-as-errors",
      test: "mix test",
    },
    setup: "mix deps.get",
    lockfile: /\{:\w+, *"/.test(manifest) && ECOSYSTEMS.elixir.lockfiles[0],
    leaves: ["_build/"],
  };
}

function dotnet(project: ProjectOnDisk): Detected | undefined {
  const [file] = [...topFiles(project, /\.slnx?$/), ...topFiles(project, /\.(?:cs|fs|vb)proj$/)];
  if (!file) return undefined;
  const dotnet = (verb: string): string => command("dotnet", verb, file);
  return { gates: { build: dotnet("build"), test: dotnet("test") }, setup: dotnet("restore"), leaves: ["obj/"] };
}

/** make and just. `isAlone` says that no ecosystem was found; only then are the vague `build`, `all` and `check` used. */
export function taskRunners(project: ProjectOnDisk, { isAlone }: { isAlone: boolean }): Detected {
  const targets = (["just", "make"] as const).flatMap((program) => {
    const names = [...taskFilesIn(project, program).values()].flatMap((file) => [...file.targets.keys()]);
    return names.filter((name) => /^\w[\w-]*$/.test(name)).map((name) => ({ name, line: `${program} ${name}` }));
  });
  const offered = (...names: string[]): string[] =>
    names.flatMap((name) => targets.filter((target) => target.name === name).map(({ line }) => line));
  return {
    gates: {
      typecheck: offered("typecheck", "type-check"),
      lint: offered("lint"),
      build: isAlone && offered("build", "all"),
      test: isAlone ? offered("test", "tests", "check") : offered("test", "tests"),
    },
    otherScripts: targets.slice(0, MAX_TARGETS).map(({ line }) => line),
  };
}
