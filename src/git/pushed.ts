import { LappingError } from '../model/error.ts';
import { shorten, unique } from '../model/text.ts';
import type { Git } from './run-git.ts';

/** One ref of a push. */
export interface PushedRef {
  /** As the user wrote it, or as git completed it. */
  localName: string;
  local: string;
  remoteName: string;
  /** What the remote has under that name, if anything. */
  remote?: string;
}

/** Some history, less what is known already. */
export interface Stretch {
  tip: string;
  /** What the user would check out to get there. */
  name: string;
  /** Arguments of `git rev-list`, each of which leaves commits out. */
  known: string[];
}

/** The lines that git gives a pre-push hook. Deletions are left out. */
export function parsePushLines(input: string): PushedRef[] {
  const isAbsent = (id: string): boolean => /^0+$/.test(id);
  return input
    .split(/\r?\n/)
    .filter(Boolean)
    .flatMap((line) => {
      // The first field is whatever the user typed, and may hold spaces.
      const [, localName, local = '', remoteName = '', remote = ''] =
        /^(.+) ([0-9a-f]{40,64}) (\S+) ([0-9a-f]{40,64})$/.exec(line) ?? [];
      if (localName !== undefined)
        return isAbsent(local) ? [] : { localName, local, remoteName, remote: isAbsent(remote) ? undefined : remote };
      throw new LappingError(
        `"${shorten(line, 200)}" is not a line that git gives a pre-push hook.`,
        'Call `lapping verify --pre-push "$@"` from that hook, with its standard input.',
      );
    });
}

/** For each ref that leads to a commit: its history, less what the remote is known to have. */
export async function stretchesOfPush(git: Git, refs: readonly PushedRef[], remote?: string): Promise<Stretch[]> {
  const pushed = refs.filter(({ remoteName }) => !remoteName.startsWith('refs/notes/'));
  if (pushed.length === 0) return [];
  const commits = await peel(
    git,
    pushed.flatMap(({ local, remote }) => [local, remote ?? []].flat()),
  );
  // What a force push replaces may never have been fetched.
  const theirs = pushed.flatMap(({ remote }) => commits.get(remote ?? '') ?? []);
  const tracking = (await remotesCalled(git, remote)).map((name) => `--remotes=${name}/*`);
  const stretches = pushed.flatMap(({ local, localName }): Stretch[] => {
    const tip = commits.get(local);
    if (tip === undefined)
      throw new LappingError(`"${local}" names nothing in this repository.`, 'Run the hook where the push is made.');
    const name = localName.replace(/^refs\/(heads|tags)\//, '');
    return tip === null ? [] : [{ tip, name, known: [...unique(theirs), ...tracking] }];
  });
  return [...new Map(stretches.map((stretch) => [stretch.tip, stretch])).values()];
}

/** The commit behind each name that exists; null where a tag leads to something else. */
async function peel(git: Git, names: readonly string[]): Promise<Map<string, string | null>> {
  const input = names.map((name) => `${name.replaceAll('\n', ' ')}^{}\n`).join('');
  const rows = (await git.line(['cat-file', '--batch-check=%(objecttype) %(objectname)'], { input })).split('\n');
  return new Map(
    names.flatMap((name, index) => {
      const [, type, id = ''] = /^(commit|tree|blob) ([0-9a-f]+)$/.exec(rows[index] ?? '') ?? [];
      return type ? [[name, type === 'commit' ? id : null]] : [];
    }),
  );
}

/** Git passes the address in place of the name when the user pushed to an address. */
async function remotesCalled(git: Git, nameOrAddress: string | undefined): Promise<string[]> {
  const rows = (await git.lineIfAny(['config', '-z', '--get-regexp', '^remote\\..*\\.(push)?url$']))?.split('\0') ?? [];
  return unique(
    rows.flatMap((row) => {
      const [, name, address] = /^remote\.(.+)\.(?:push)?url\n(.*)$/.exec(row) ?? [];
      return name !== undefined && (name === nameOrAddress || address === nameOrAddress) ? name : [];
    }),
  );
}
