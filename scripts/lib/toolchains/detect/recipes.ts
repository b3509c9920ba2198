// What to propose for each ecosystem. To add one, write a function and list it in RECIPES.
// Prefer the form of a command that runs everything, since a red baseline is compared failure by failure.
import { command } from "../../system/rules/text.ts";
import { hazardOf } from "./hazards.ts";
import { denoTasks, JUSTFILES, MAKEFILES, targetsOf } from "./manifests.ts";
import { node } from "./node.ts";
import { isShared, named, type Project, type Proposal, readAll, type Recipe } from "./project.ts";
import { python } from "./python.ts";

export const RECIPES: Record<string, Recipe> = { node, deno, cargo, go, python, maven, gradle, ruby, elixir, dotnet };

function deno(project: Project): Proposal | undefined {
  const settings = readAll(project, named(project, /^deno\.jsonc?$/));
  if (!settings) return undefined;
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
    setup: isShared(project, "deno.lock") && "deno install --frozen",
    lockfile: settings.includes('"imports"') && !/"lock": *false/.test(settings) && "deno.lock",
  };
}

function cargo(project: Project): Proposal | undefined {
  if (!project.has("Cargo.toml")) return undefined;
  return {
    gates: {
      typecheck: "cargo check --workspace",
      lint: "cargo clippy --workspace --tests -- -D warnings",
      format: named(project, /^\.?rustfmt\.toml$/).length > 0 && "cargo fmt --all -- --check",
      test: "cargo test --workspace --no-fail-fast",
    },
    lockfile: "Cargo.lock",
    leaves: ["target/"],
  };
}

function go(project: Project): Proposal | undefined {
  // `./...` stops at a module's edge, so a workspace's modules are named one by one.
  const used = [...(project.read("go.work") ?? "").matchAll(/^(?:use)?[ \t]*(\.[\w./-]*)/gm)].map((match) => match[1]);
  if (used.length === 0 && !project.has("go.mod")) return undefined;
  const packages = (used.length > 0 ? used : ["."]).map((folder) => `${folder?.replace(/\/$/, "")}/...`).join(" ");
  return {
    gates: {
      lint: `${named(project, /^\.golangci\./).length > 0 ? "golangci-lint run" : "go vet"} ${packages}`,
      build: `go build -o /dev/null ${packages}`, // Without -o, a lone main package leaves its binary behind.
      test: `go test ${packages}`,
    },
  };
}

function maven(project: Project): Proposal | undefined {
  const pom = project.read("pom.xml");
  if (pom === undefined) return undefined;
  const goals = /<defaultGoal>([^<]*)</.exec(pom)?.[1]?.trim().split(/\s+/) ?? [];
  const isGate =
    goals.some((goal) => ["test", "package", "verify"].includes(goal)) && !hazardOf(project, ["mvn", ...goals]);
  const mvn = `${project.has("mvnw") ? "./mvnw" : "mvn"} --batch-mode --fail-at-end`;
  return { gates: { test: isGate ? mvn : `${mvn} verify` }, leaves: ["target/"] };
}

function gradle(project: Project): Proposal | undefined {
  if (named(project, /^(?:build|settings)\.gradle(?:\.kts)?$/).length === 0) return undefined;
  return {
    gates: { test: `${project.has("gradlew") ? "./gradlew" : "gradle"} build --continue` },
    leaves: [".gradle/"],
  };
}

function ruby(project: Project): Proposal | undefined {
  if (!project.has("Gemfile")) return undefined;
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
    lockfile: "Gemfile.lock",
  };
}

function elixir(project: Project): Proposal | undefined {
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
    lockfile: /\{:\w+, *"/.test(manifest) && "mix.lock",
    leaves: ["_build/"],
  };
}

function dotnet(project: Project): Proposal | undefined {
  const [file] = [...named(project, /\.slnx?$/), ...named(project, /\.(?:cs|fs|vb)proj$/)];
  if (!file) return undefined;
  const dotnet = (verb: string): string => command("dotnet", verb, file);
  return { gates: { build: dotnet("build"), test: dotnet("test") }, setup: dotnet("restore"), leaves: ["obj/"] };
}

/** make and just. `alone` says that no ecosystem was found; only then are the vague `build`, `all` and `check` used. */
export function taskRunners(project: Project, alone: boolean): Proposal {
  const runners = Object.entries({ just: JUSTFILES, make: MAKEFILES }).map(([program, files]) => ({
    program,
    targets: targetsOf(readAll(project, named(project, files))),
  }));
  const offered = (...names: string[]): string[] =>
    names.flatMap((name) =>
      runners.filter(({ targets }) => targets.has(name)).map(({ program }) => `${program} ${name}`),
    );
  return {
    gates: {
      typecheck: offered("typecheck", "type-check"),
      lint: offered("lint"),
      build: alone && offered("build", "all"),
      test: offered("test", "tests", ...(alone ? ["check"] : [])),
    },
  };
}
