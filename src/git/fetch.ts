import { copyFileSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { shellQuote } from '../model/shell-words.ts';
import { type Environment, findProgram, inheritedEnvironment } from '../process/environment.ts';
import { readTextIfPresent } from '../process/files.ts';
import { runProgram, tailOf } from '../process/run-program.ts';
import { History } from './history.ts';
import type { Repository } from './repository.ts';
import { Git, NO_PROMPTS } from './run-git.ts';
import { FETCH_DIRECTORY, TreeStore } from './tree-store.ts';

const TIMEOUT_SECONDS = 600;
/** How far a shallow clone is deepened, step by step. The last is git's own number for all of it. */
const DEPTHS = [32, 512, 2 ** 31 - 1] as const;
const FETCHED_REF = 'refs/fetched';

const TRANSPORT_SETTING = /^(remote|url|http|credential|protocol|ssh|transfer)\.|^core\.(sshcommand|gitproxy|askpass)$/;
const FETCH = [
  ...['-c', 'core.hooksPath=/dev/null', '-c', 'core.sharedRepository=0600', '-c', 'fetch.unpackLimit=1'],
  ...['fetch', '--quiet', '--no-tags', '--no-prune', '--refmap=', '--no-recurse-submodules'],
  ...['--no-write-fetch-head', '--no-write-commit-graph', '--no-auto-maintenance'],
];

/**
 * Fetches commits into a run's own store. A fetch in the user's repository would add objects that nothing
 * keeps alive, and rewrite a shallow clone's boundary, so it runs in a bare git directory beside the store.
 */
export class Fetcher {
  /** Both see what has been fetched. */
  readonly store: TreeStore;
  readonly history: History;
  /** What git said of the first fetch that failed for the last commit asked for. */
  failure: string | undefined;
  private readonly gitDir: string;
  private readonly refs: string[] = [];

  private constructor(
    repository: Repository,
    directory: string,
    private remotes: readonly string[],
    private readonly signal: AbortSignal,
  ) {
    this.gitDir = join(directory, FETCH_DIRECTORY);
    this.store = new TreeStore(repository, directory);
    this.history = new History(repository, this.store.objectEnvironment);
  }

  /** `remotes` are tried in order. */
  static async open(
    repository: Repository,
    directory: string,
    remotes: readonly string[],
    signal: AbortSignal,
  ): Promise<Fetcher> {
    const gitDir = join(directory, FETCH_DIRECTORY);
    const options = ['--quiet', '--bare', '--template=', '--shared=0600', `--object-format=${repository.objectFormat}`];
    await new Git(repository.root, inheritedEnvironment()).bytes(['init', ...options, gitDir]);
    const boundary = join(repository.commonDir, 'shallow');
    if (existsSync(boundary)) copyFileSync(boundary, join(gitDir, 'shallow'));
    return new Fetcher(repository, directory, remotes, signal);
  }

  /** The commit `id`, by way of `ref` if it is not here yet. Without an id, whatever `ref` is on the remote. */
  async obtain(ref: string, id: string | undefined): Promise<string | undefined> {
    this.refs.push(ref);
    this.failure = undefined;
    if (id !== undefined && (await this.has(id))) return id;
    const depth = this.boundary().size > 0 ? DEPTHS[0] : undefined;
    for (const remote of this.remotes) {
      // After a forced push, or once a branch is deleted, only the id leads to the commit.
      for (const source of id === undefined ? [ref] : [ref, id]) {
        if (!(await this.fetch(remote, [`+${source}:${FETCHED_REF}`], depth))) continue;
        const commit = id ?? (await this.git.line(['rev-parse', '--verify', `${FETCHED_REF}^{commit}`]));
        if (!(await this.has(commit))) continue;
        this.remotes = [remote, ...this.remotes.filter((other) => other !== remote)];
        return commit;
      }
    }
    return undefined;
  }

  /** Deepens a shallow history until the fork point of two commits is certain. False if it could not. */
  async reachForkPoint(first: string, second: string): Promise<boolean> {
    this.failure = undefined;
    for (const depth of DEPTHS) {
      if (await this.isWholeBetween(first, second)) return true;
      const [remote] = this.remotes;
      if (remote === undefined) return false;
      // Some servers give out only what a ref names.
      if (!(await this.fetch(remote, [first, second], depth)) && !(await this.fetch(remote, this.refs, depth)))
        return false;
    }
    return this.isWholeBetween(first, second);
  }

  /** Past a boundary, git may find an older fork point than the true one, and not say so. */
  private async isWholeBetween(first: string, second: string): Promise<boolean> {
    const boundary = this.boundary();
    if (boundary.size === 0) return true;
    const apart = await this.store.git.line(['rev-list', `${first}...${second}`, '--']);
    return !apart.split('\n').some((commit) => boundary.has(commit));
  }

  private boundary(): Set<string> {
    return new Set(readTextIfPresent(join(this.gitDir, 'shallow'))?.split('\n').filter(Boolean));
  }

  /** Asked without the repository's remotes, since a partial clone would fetch whatever it is asked about. */
  private async has(commit: string): Promise<boolean> {
    return (await this.git.attempt(['cat-file', '-e', `${commit}^{commit}`])).exitCode === 0;
  }

  private get git(): Git {
    return new Git(this.store.repository.root, this.environment(), [`--git-dir=${this.gitDir}`]);
  }

  private environment(): Environment {
    const { GIT_SHALLOW_FILE: _, ...objects } = this.store.objectEnvironment;
    return { ...inheritedEnvironment(), ...objects, ...NO_PROMPTS, LC_ALL: 'C' };
  }

  private async fetch(remote: string, refspecs: readonly string[], depth: number | undefined): Promise<boolean> {
    const { repository } = this.store;
    const { GIT_CONFIG_PARAMETERS: _, ...env } = this.environment();
    const logPrefix = join(this.gitDir, 'fetch');
    try {
      // It runs with no terminal, where ssh could ask for a passphrase.
      const { ending, exitCode, stderr } = await runProgram({
        command: [
          ...[findProgram('git') ?? 'git', `--git-dir=${this.gitDir}`, ...FETCH],
          ...[...(depth ? [`--depth=${depth}`] : []), '--', remote, ...refspecs],
        ],
        cwd: repository.root,
        env: { ...env, ...(await transportSettings(repository)) },
        timeoutSeconds: TIMEOUT_SECONDS,
        signal: this.signal,
        logPrefix,
      });
      if (ending === 'exited' && exitCode === 0) return true;
      this.failure ??= `${remote}: ${ending === 'timed-out' ? `no end after ${TIMEOUT_SECONDS} s` : tailOf(stderr, 6)}`;
      if (ending === 'timed-out') this.remotes = this.remotes.filter((other) => other !== remote);
      return false;
    } finally {
      for (const stream of ['stdin', 'stdout', 'stderr']) rmSync(`${logPrefix}.${stream}`, { force: true });
    }
  }
}

/** How the repository reaches its remotes, as variables: a CI job's token is among it, and must not be written anywhere. */
async function transportSettings({ git }: Repository): Promise<Environment> {
  const fields = await git.fields(['config', '--list', '--show-scope', '-z']);
  const settings = fields.flatMap((field, index): [string, string][] => {
    const [key = '', ...value] = field.split('\n');
    const isOwn = index % 2 === 1 && !['system', 'global'].includes(fields[index - 1] ?? '');
    return isOwn && TRANSPORT_SETTING.test(key) ? [[key, value.length > 0 ? value.join('\n') : 'true']] : [];
  });
  const gh = findProgram('gh');
  // Whoever could read the pull request can fetch it, even where git itself has no credentials.
  if (gh) settings.push(['credential.helper', `!${shellQuote(gh)} auth git-credential`]);
  return Object.fromEntries([
    ['GIT_CONFIG_COUNT', String(settings.length)],
    ...settings.flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]),
  ]);
}
