// A stand-in for GitHub, for the real `gh`: its GraphQL calls go to a proxy on loopback, and git's to bare repositories.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { skip, test } from "./harness.ts";
import { findProgram, withSandbox } from "./sandbox.ts";

function repositoryOf(owner) {
  const rest = { name: "r", defaultBranchRef: { name: "main" }, viewerPermission: "WRITE" };
  return { id: owner, owner: { login: owner }, ...rest };
}

/** Two items to a page. */
function pageOf(items = [], { endCursor = 0 } = {}) {
  const end = Number(endCursor) + 2;
  const pageInfo = { hasNextPage: end < items.length, endCursor: String(end) };
  return { pageInfo, nodes: items.slice(end - 2, end) };
}

/** The queries of `feedback`. A test gives a pull request its `headRefOid`, `threads`, `reviews` and `checks` by commit. */
function answerFeedback(pulls, query, variables) {
  const [, kind, id] = /\b(pullRequest|object|node)\(\w+: "?(\w+)/.exec(query);
  if (kind === "node") {
    const thread = pulls.flatMap(({ threads = [] }) => threads).find((candidate) => candidate.id === id);
    return { node: { comments: pageOf(thread.comments, variables) } };
  }
  if (kind === "object") {
    const checks = pulls.map((pull) => pull.checks?.[id]).find(Boolean);
    return { repository: { object: { statusCheckRollup: checks ? { contexts: pageOf(checks, variables) } : null } } };
  }
  const { state, headRefOid, threads = [], reviews } = pulls[id - 1];
  let pullRequest = { state, headRefOid };
  if (query.includes("reviewThreads")) {
    const firstPage = (comments) => ({ totalCount: comments.length, nodes: pageOf(comments).nodes });
    const nodes = threads.map((thread) => ({ ...thread, comments: firstPage(thread.comments) }));
    pullRequest = { reviewThreads: pageOf(nodes, variables) };
  }
  if (query.includes("latestOpinionatedReviews")) {
    pullRequest = { latestOpinionatedReviews: pageOf(reviews, variables) };
  }
  return { repository: { pullRequest } };
}

function answer(pulls, { query, variables }) {
  if (/^query(?:\(| \{)/.test(query)) return answerFeedback(pulls, query, variables);
  if (query.includes("PullRequestCreate")) {
    const number = pulls.length + 1;
    const url = `http://github.localhost/${variables.input.repositoryId}/r/pull/${number}`;
    pulls.push({ ...variables.input, id: String(number), number, url, state: "OPEN" });
    return { createPullRequest: { pullRequest: { id: String(number), url } } };
  }
  if (query.includes("PullRequestByNumber")) return { repository: { pullRequest: pulls[variables.pr_number - 1] } };
  if (query.includes("PullRequestForBranch")) {
    const nodes = pulls.filter(({ state, headRefName }) => state === "OPEN" && headRefName === variables.headRefName);
    return { repository: { pullRequests: { nodes } } };
  }
  return { repository: repositoryOf(variables.owner) };
}

/** Points the sandbox's `gh` and `git` at the stand-in. `pulls` are its pull requests, which a test may edit. */
export async function startGitHub(box) {
  const pulls = [];
  const logs = {};
  const queries = [];
  const server = createServer(async (request, response) => {
    const job = /\/actions\/jobs\/(\d+)\/logs$/.exec(request.url)?.[1];
    if (job) return response.writeHead(logs[job] ? 200 : 410, { "content-type": "text/plain" }).end(logs[job]);
    const sent = await json(request);
    const edited = request.method === "PATCH" && /\/repos\/\w+\/r\/pulls\/(\d+)$/.exec(request.url)[1];
    if (edited) return response.end(JSON.stringify(Object.assign(pulls[edited - 1], sent)));
    queries.push(sent.query);
    const data = answer(pulls, sent);
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ data }));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  box.link("gh", findProgram("gh"));
  box.at().write("fake-ssh", `#!/bin/sh\ncd '${box.top}/hub' && eval "git \${2#git-}"\n`, 0o755);
  Object.assign(box.env, {
    GH_HOST: "github.localhost",
    GH_TOKEN: "dummy",
    GH_NO_UPDATE_NOTIFIER: "1",
    HTTP_PROXY: `http://127.0.0.1:${server.address().port}`,
    GIT_SSH: box.at().path("fake-ssh"),
    GIT_SSH_VARIANT: "simple",
  });
  return {
    pulls,
    /** Every GraphQL query that it was sent. */
    queries,
    /** By job. */
    logs,
    close: () => server.close(),
    /** Gives `repo` a remote for the repository `<owner>/r`, which starts with its main. */
    addRemote(repo, name, owner) {
      repo.git("init", "-q", "--bare", box.at("hub", owner, "r.git").dir);
      repo.git("remote", "add", name, `git@github.localhost:${owner}/r.git`);
      repo.git("push", "-q", name, "main");
    },
    clone(owner, folder) {
      box.at().git("clone", "-q", `git@github.localhost:${owner}/r.git`, folder);
      return box.at(folder);
    },
  };
}

/** A test whose body gets a sandbox and the stand-in. It is skipped without `gh`. */
export function testWithGitHub(title, body) {
  if (!findProgram("gh")) return skip(title, "gh is not installed");
  test(title, () =>
    withSandbox(async (box) => {
      const github = await startGitHub(box);
      try {
        await body({ box, github });
      } finally {
        github.close();
      }
    }),
  );
}
