// Replays small commits through the signature and dependency rules, as if each were a fix. Whether a flag is wrong
// takes reading, so every one is printed.
import { loadSource } from '../support/load-source.mjs';
import { openStore, readArguments } from './history.mjs';

const SMALL_LINES = 60;
const COMMITS_SEARCHED = 1000;
const SOURCE_OR_MANIFEST =
  /\.([cm]?[jt]sx?|py|go|rs|java|gradle|kts)$|(^|\/)(package\.json|(pyproject|Cargo)\.toml|go\.mod|pom\.xml|Gemfile|requirements[^/]*\.txt)$/;

const { each, skip, repositories } = readArguments('false-alarms.mjs', 50);
const { judgeSignatures, judgeDependencies, isTestPath, openSourceTree, TreeStore, Git } = await loadSource(
  'gate/signatures.ts',
  'gate/dependencies.ts',
  'model/path-kinds.ts',
  'git/source-tree.ts',
  'git/tree-store.ts',
  'git/run-git.ts',
);

/** Only commits that either rule could flag are counted, so that changes to docs do not thin out the rate. */
function isWorthReplaying({ files }) {
  const isSmall = files.reduce((sum, { lines }) => sum + lines, 0) <= SMALL_LINES;
  return isSmall && files.some(({ path }) => SOURCE_OR_MANIFEST.test(path) && !isTestPath(path));
}

const totals = {};
for (const repository of repositories) {
  const store = openStore(repository, { TreeStore, Git });
  const total = { commits: 0, 'flagged for a signature': 0, 'flagged for a dependency': 0, 'not parsed': 0 };
  for (const { id, subject, files } of repository
    .commits(COMMITS_SEARCHED)
    .filter(isWorthReplaying)
    .slice(skip, skip + each)) {
    const [before, after] = await Promise.all([`${id}^`, id].map((commit) => openSourceTree(store, commit)));
    const versions = { base: before, before, after, paths: files.map(({ path }) => path) };
    const [{ breaches, unchecked }, dependencies] = [
      await judgeSignatures(versions),
      await judgeDependencies(versions),
    ];
    total.commits++;
    total['flagged for a signature'] += Number(breaches.length > 0);
    total['flagged for a dependency'] += Number(dependencies.length > 0);
    total['not parsed'] += Number(unchecked.length > 0);
    const reasons = [...breaches, ...dependencies].map(({ reason }) => `\n    ${reason}`);
    console.log(
      `${reasons.length > 0 ? 'FLAG' : 'fits'} ${repository.name} ${id.slice(0, 10)} ${JSON.stringify(subject)}${reasons.join('')}`,
    );
  }
  totals[repository.name] = total;
}
console.table(totals);
