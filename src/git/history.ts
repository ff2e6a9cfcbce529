import { type SimpleGit, simpleGit } from 'simple-git';
import { type Environment, pickVariables } from '../process/environment.ts';
import { isObjectId } from './object-id.ts';
import type { Repository } from './repository.ts';
import { gitFailure } from './run-git.ts';

export interface BranchRef {
  ref: string;
  /** `main` for both `refs/heads/main` and `refs/remotes/origin/main`. */
  branch: string;
  /** As people write it: `main`, `origin/main`. */
  name: string;
  commit: string;
  /** The ref that a symbolic ref points to, or empty. */
  target: string;
  upstream: string;
}

export interface CommitInfo {
  id: string;
  parents: string[];
  subject: string;
  body: string;
}

const QUERY_VARIABLE = /^(PATH|HOME|XDG_CONFIG_HOME|GIT_CONFIG_(GLOBAL|SYSTEM|NOSYSTEM))$/;

/** Read-only questions about refs and commits. */
export class History {
  private readonly git: SimpleGit;

  /** `objects` is a store's `objectEnvironment`, for commits that were fetched into it. */
  constructor(repository: Repository, objects: Environment = {}) {
    const env = {
      ...pickVariables((name) => QUERY_VARIABLE.test(name)),
      ...objects,
      GIT_DIR: repository.gitDir,
      LC_ALL: 'C',
    };
    this.git = simpleGit({ baseDir: repository.root, allowEnvironment: Object.keys(env) }).env(env);
  }

  // simple-git takes exit 1 with nothing on stderr for success, so "there is none" arrives as empty output.
  private async query(args: string[]): Promise<string> {
    try {
      return (await this.git.raw(args)).replace(/\n$/, '');
    } catch (error) {
      throw gitFailure(args[0], error instanceof Error ? error.message : '');
    }
  }

  async resolve(revision: string): Promise<string | undefined> {
    if (revision.startsWith('-')) return undefined;
    // A revision such as `@{upstream}` fails with a message, even under --quiet.
    const commit = await this.query(['rev-parse', '--quiet', '--verify', `${revision}^{commit}`]).catch(() => '');
    return /^[0-9a-f]+$/.test(commit) ? commit : undefined;
  }

  async mergeBase(first: string, second: string): Promise<string | undefined> {
    if (first === second && isObjectId(first)) return first;
    return (await this.query(['merge-base', first, second])) || undefined;
  }

  async isAncestor(ancestor: string, commit: string): Promise<boolean> {
    return ancestor === commit || (await this.mergeBase(ancestor, commit)) === ancestor;
  }

  async isShallow(): Promise<boolean> {
    return (await this.query(['rev-parse', '--is-shallow-repository'])) === 'true';
  }

  /** False after `git clone --single-branch`. */
  async fetchesEveryBranch(): Promise<boolean> {
    return (await this.query(['config', '--get-regexp', '^remote\\..*\\.fetch$'])).includes('refs/heads/*');
  }

  async branches(): Promise<BranchRef[]> {
    const format = '--format=%(refname) %(objectname) %(symref) %(upstream)';
    const rows = await this.query(['for-each-ref', format, 'refs/heads', 'refs/remotes']);
    // simple-git waits 50 ms after a command that prints nothing.
    const remotes = /^refs\/remotes\//m.test(rows) ? await this.query(['remote']) : '';
    // A remote's name may hold a slash.
    const folders = remotes.split('\n').map((remote) => `refs/remotes/${remote}/`);
    return rows
      .split('\n')
      .filter(Boolean)
      .map((row) => {
        const [ref = '', commit = '', target = '', upstream = ''] = row.split(' ');
        const folder = folders.findLast((each) => ref.startsWith(each));
        const branch = folder ? ref.slice(folder.length) : ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '');
        return { ref, branch, name: shortName(ref), commit, target, upstream };
      });
  }

  /** The commits of base..head, newest first. */
  async commits(base: string | null, head: string | null, limit?: number): Promise<CommitInfo[]> {
    if (head === null || base === head) return [];
    const output = await this.query([
      ...['rev-list', '--topo-order', '--no-commit-header', '--encoding=UTF-8', '--format=%H %P%x00%s%x00%b%x00'],
      ...(limit === undefined ? [] : [`--max-count=${limit}`]),
      ...(base === null ? [head] : [head, `^${base}`]),
      '--',
    ]);
    const fields = output.split('\0');
    const commits: CommitInfo[] = [];
    for (let index = 0; index + 2 < fields.length; index += 3) {
      const [header = '', subject = '', body = ''] = fields.slice(index, index + 3);
      const [id = '', ...parents] = header.trim().split(' ');
      commits.push({ id, parents, subject, body: body.trim() });
    }
    return commits;
  }
}

export function shortName(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes)\//, '');
}
