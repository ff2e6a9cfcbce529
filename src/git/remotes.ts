import { unique } from '../model/text.ts';
import type { Repository } from './repository.ts';

const USUAL_REMOTES = ['upstream', 'github', 'origin'];

/** `owner/name` and the host of a repository, from an address in any of git's spellings. */
export function parseRemoteAddress(address: string): { host: string; path: string } | undefined {
  const [, host, path] =
    /^(?:[\w+]+:\/\/)?(?:[^/]*@)?([^/:]*)[:/](?:.*\/)?([^/:]+\/[^/]+?)(?:\.git)?\/*$/.exec(address.toLowerCase()) ?? [];
  return host === undefined || path === undefined ? undefined : { host, path };
}

interface Remote {
  name: string;
  host?: string;
  path?: string;
}

async function listRemotes({ git }: Repository): Promise<Remote[]> {
  const rows = (await git.lineIfAny(['config', '-z', '--get-regexp', '^remote\\..*\\.url$']))?.split('\0') ?? [];
  return rows.flatMap((row) => {
    const [, name, url = ''] = /^remote\.(.+)\.url\n(.*)$/.exec(row) ?? [];
    return name === undefined ? [] : { name, ...parseRemoteAddress(url) };
  });
}

/** The remotes that may be the repository at `address`, likeliest first. A mirror's address tells nothing, so then it is all of them. */
export async function remotesFor(repository: Repository, address: string | undefined): Promise<string[]> {
  const wanted = address === undefined ? undefined : parseRemoteAddress(address);
  const remotes = await listRemotes(repository);
  // An ssh alias hides the host, so the path decides and the host only ranks.
  const matching = remotes.filter(({ path }) => wanted && path === wanted.path);
  const rank = ({ name, host }: Remote): number =>
    (host === wanted?.host ? 0 : 10) +
    (USUAL_REMOTES.includes(name) ? USUAL_REMOTES.indexOf(name) : USUAL_REMOTES.length);
  const sorted = (matching.length > 0 ? matching : remotes).toSorted((first, second) => rank(first) - rank(second));
  return unique(sorted.map(({ name }) => name));
}

/** Where `git push` would send this branch, else origin, else the only remote. */
export async function pushRemoteOf(repository: Repository, branch: string): Promise<string | undefined> {
  for (const key of [`branch.${branch}.pushRemote`, 'remote.pushDefault', `branch.${branch}.remote`]) {
    const remote = await repository.git.lineIfAny(['config', '--get', key]);
    // A dot stands for this repository, in a branch that follows a local one.
    if (remote && remote !== '.') return remote;
  }
  const names = unique((await listRemotes(repository)).map(({ name }) => name));
  return names.length === 1 ? names[0] : names.find((name) => name === 'origin');
}

/** Who owns `remote`, where another remote has another owner, so that either may be a fork. */
export async function ownerAmongForks(repository: Repository, remote: string | undefined): Promise<string | undefined> {
  const owners = new Map(
    (await listRemotes(repository)).flatMap(({ name, path }) => (path ? [[name, path.split('/')[0]]] : [])),
  );
  return remote !== undefined && unique(owners.values()).length > 1 ? owners.get(remote) : undefined;
}
