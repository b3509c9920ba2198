// The table of what to propose for each kind of manifest. To add an ecosystem, add a row.
// Prefer the form of a command that runs everything, since a red baseline is compared failure by failure.
import { command } from "../../system/rules/text.ts";
import { node } from "./node.ts";
import { type Detected, isShared, type ProjectOnDisk, readAll, topFiles } from "./project.ts";
import { python } from "./python.ts";
import { scriptsIn, targetsIn } from "./scripts.ts";

interface Recipe {
  /** File names. Where a folder has several, the earlier pattern counts. */
  manifests: RegExp[];
  /** `here` is the manifest's folder, and `top` the repository. */
  read(here: ProjectOnDisk, manifest: string, top: ProjectOnDisk): Detected;
}

export const RECIPES: Record<string, Recipe> = {
  node: { manifests: [/^package\.json$/], read: node },
  deno: {
    manifests: [/^deno\.jsonc?$/],
    read: (here, manifest) => {
      const settings = readAll(here, [manifest]);
      const task = (name: string): string | false => scriptsIn(here).has(name) && `deno task ${name}`;
      return {
        gates: {
          typecheck: [task("typecheck"), task("check"), "deno check ."],
          lint: [task("lint"), "deno lint"],
          build: task("build"),
          test: [task("test"), "deno test"],
        },
        setup: isShared(here, "deno.lock") && "deno install --frozen",
        members: settings.includes('"workspace"'),
      };
    },
  },
  cargo: {
    manifests: [/^Cargo\.toml$/],
    read: (here, manifest) => ({
      gates: {
        typecheck: "cargo check --workspace",
        lint: "cargo clippy --workspace --tests -- -D warnings",
        format: topFiles(here, /^\.?rustfmt\.toml$/).length > 0 && "cargo fmt --all -- --check",
        test: "cargo test --workspace --no-fail-fast",
      },
      members: /^\[workspace\b/m.test(readAll(here, [manifest])),
    }),
  },
  go: {
    manifests: [/^go\.work$/, /^go\.mod$/],
    read: (here) => {
      // `./...` stops at a module's edge, so a workspace's modules are named one by one.
      const members = readAll(here, ["go.work"]).match(/(?<=^(?:use)?[ \t]*)\.(?:[\w./-]*\w)?/gm) ?? ["."];
      const packages = members.map((folder) => `${folder}/...`).join(" ");
      return {
        gates: {
          lint: `${topFiles(here, /^\.golangci\./).length > 0 ? "golangci-lint run" : "go vet"} ${packages}`,
          build: `go build -o /dev/null ${packages}`, // Without -o, a lone main package leaves its binary behind.
          test: `go test ${packages}`,
        },
        members,
      };
    },
  },
  python: {
    manifests: [
      /^pyproject\.toml$/,
      /^(?:setup\.py|tox\.(?:ini|toml)|pytest\.ini)$/,
      /^(?:\w+[-_])?requirements.*\.txt$/,
    ],
    read: (here, _, top) => python(here, top),
  },
  maven: {
    manifests: [/^pom\.xml$/],
    read: (here) => ({
      gates: { test: `${here.has("mvnw") ? "./mvnw" : "mvn"} --batch-mode --fail-at-end verify` },
      members: true,
    }),
  },
  gradle: {
    manifests: [/^(?:build|settings)\.gradle(?:\.kts)?$/],
    read: (here) => ({
      gates: { test: `${here.has("gradlew") ? "./gradlew" : "gradle"} build --continue` },
      members: true,
    }),
  },
  ruby: {
    manifests: [/^Gemfile$/],
    read: (here) => ({
      gates: {
        typecheck: here.has("sorbet/config") && "bundle exec srb tc",
        lint: [
          here.has(".standard.yml") && "bundle exec standardrb --no-fix",
          here.has(".rubocop.yml") && "bundle exec rubocop",
        ],
        test: [
          (here.has(".rspec") || here.has("spec/spec_helper.rb")) && "bundle exec rspec",
          here.has("bin/rails") && "bin/rails test",
          here.has("Rakefile") && here.has("test") && "bundle exec rake test",
        ],
      },
      setup: "bundle install",
    }),
  },
  elixir: {
    manifests: [/^mix\.exs$/],
    read: (here, manifest) => ({
      gates: {
        lint: readAll(here, [manifest]).includes("{:credo,") && "mix credo",
        format: here.has(".formatter.exs") && "mix format --check-formatted",
        build: "mix compile --warnings-as-errors",
        test: "mix test",
      },
      setup: "mix deps.get",
      members: readAll(here, [manifest]).includes("apps_path:"),
    }),
  },
  dotnet: {
    manifests: [/\.slnx?$/, /\.(?:cs|fs|vb)proj$/],
    read: (_, manifest) => ({
      gates: { build: command("dotnet", "build", manifest), test: command("dotnet", "test", manifest) },
      setup: command("dotnet", "restore", manifest),
      members: /\.slnx?$/.test(manifest),
    }),
  },
};

/** make and just. The vague `build`, `all` and `check` are used only where no recipe applies. */
export function taskRunners(project: ProjectOnDisk, { isAlone }: { isAlone: boolean }): Detected["gates"] {
  const runners = (["just", "make"] as const).map((program) => ({ program, targets: targetsIn(project, program) }));
  const offered = (...names: string[]): string[] =>
    names.flatMap((name) =>
      runners.filter(({ targets }) => targets.has(name)).map(({ program }) => `${program} ${name}`),
    );
  return {
    typecheck: offered("typecheck", "type-check"),
    lint: offered("lint"),
    build: isAlone ? offered("build", "all") : [],
    test: isAlone ? offered("test", "tests", "check") : offered("test", "tests"),
  };
}
