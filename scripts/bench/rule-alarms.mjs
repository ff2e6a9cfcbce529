// Replays commits through the rules, on the files and patches that a review would give them. Whether a hit is wrong
// takes reading, so every one is printed, with its line.
import { loadSource } from '../support/load-source.mjs';
import { openStore, readArguments } from './history.mjs';

const { each, skip, repositories } = readArguments('rule-alarms.mjs', 100);
const source = await loadSource(
  'rules/apply.ts',
  'rules/secrets.ts',
  'model/rule.ts',
  'model/text.ts',
  'git/reviewable.ts',
  'git/path-filter.ts',
  'git/tree-store.ts',
  'git/run-git.ts',
);
const { applyRules, findSecrets, findReviewable, createPathFilter, plainLine, BUILT_IN_RULES, SECRET_RULE } = source;
const RULES = { off: [], project: [] };
const EVERYTHING = createPathFilter({ paths: [], exclude: [] }, [], { private: [], ignored: [], leftOut: [] });

async function replay(store, commit) {
  const [from, to] = await Promise.all([store.treeOf(`${commit}^`), store.treeOf(commit)]);
  const { files, unreviewedText } = await findReviewable(store, from, to, EVERYTHING);
  const patches = new Map(
    [...files, ...unreviewedText].flatMap(({ path, after, patch }) => (after ? [[path, patch]] : [])),
  );
  const found = { hits: [], gaps: [] };
  for await (const [path, text] of store.eachText(to, [...patches.keys()])) {
    const file = { path, text, patch: patches.get(path) };
    for (const secret of await findSecrets([file], { honourWaivers: true }))
      found.hits.push({ ...secret, rule: SECRET_RULE, severity: 'critical' });
    // Generated and lock files get only the secret scan.
    if (unreviewedText.some((skipped) => skipped.path === path)) continue;
    const { hits, gaps } = await applyRules([file], RULES);
    found.hits.push(...hits);
    found.gaps.push(...gaps);
  }
  return found;
}

const byRepository = {};
const byRule = Object.fromEntries(BUILT_IN_RULES.map((rule) => [rule, { hits: 0, commits: 0, gaps: 0 }]));
for (const repository of repositories) {
  const store = openStore(repository, source);
  const total = { commits: 0, 'with a hit': 0, 'with a critical hit': 0, 'not readable': 0 };
  const commits = repository.git(
    'rev-list',
    '--min-parents=1',
    '--max-parents=1',
    `--skip=${skip}`,
    `-${each}`,
    'HEAD',
  );
  for (const commit of commits.split('\n').filter(Boolean)) {
    const where = `${repository.name} ${commit.slice(0, 10)}`;
    const found = await replay(store, commit).catch(({ message }) =>
      console.log(`unread ${where} ${plainLine(message)}`),
    );
    total[found ? 'commits' : 'not readable']++;
    if (!found) continue;
    const { hits, gaps } = found;
    total['with a hit'] += Number(hits.length > 0);
    total['with a critical hit'] += Number(hits.some(({ severity }) => severity === 'critical'));
    for (const rule of new Set(hits.map(({ rule }) => rule))) byRule[rule].commits++;
    for (const { rule, path, line, lineText } of hits) {
      byRule[rule].hits++;
      console.log(`${rule} ${where} ${plainLine(`${path}:${line} ${lineText}`).slice(0, 250)}`);
    }
    for (const { rule, paths, reason } of gaps) {
      byRule[rule].gaps++;
      console.log(`gap ${where} ${rule} ${plainLine(paths.join(' '))}: ${reason}`);
    }
  }
  byRepository[repository.name] = total;
}
console.table(byRepository);
console.table(byRule);
