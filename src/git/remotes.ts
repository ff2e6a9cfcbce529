import type { Repository } from './repository.ts';

const USUAL_REMOTES = ['upstream', 'github', 'origin'];

/** `owner/name` and the host of a repository, from an address in any of git's spellings. */
export function parseRemoteAddress(address: string): { host: string; path: string } | undefined {
  const [, host, path] =
    /^(?:[\w+]+:\/\/)?(?:[^/]*@)?([^/:]*)[:/](?:.*\/)?([^/:]+\/[^/]+?)(?:\.git)?\/*$/.exec(address.toLowerCase()) ?? [];
  return host === undefined || path === undefined ? undefined : { host, path };
}

/** The remotes that may be the repository at `address`, likeliest first. A mirror's address tells nothing, so then it is all of them. */
export async function remotesFor({ git }: Repository, address: string | undefined): Promise<string[]> {
  const wanted = address === undefined ? undefined : parseRemoteAddress(address);
  const rows = (await git.lineIfAny(['config', '-z', '--get-regexp', '^remote\\..*\\.url$']))?.split('\0') ?? [];
  const remotes = rows.flatMap((row) => {
    const [, name, url = ''] = /^remote\.(.+)\.url\n(.*)$/.exec(row) ?? [];
    return name === undefined ? [] : { name, ...parseRemoteAddress(url) };
  });
  // An ssh alias hides the host, so the path decides and the host only ranks.
  const matching = remotes.filter(({ path }) => wanted && path === wanted.path);
  const rank = ({ name, host }: (typeof remotes)[number]): number =>
    (host === wanted?.host ? 0 : 10) +
    (USUAL_REMOTES.includes(name) ? USUAL_REMOTES.indexOf(name) : USUAL_REMOTES.length);
  const sorted = (matching.length > 0 ? matching : remotes).toSorted((first, second) => rank(first) - rank(second));
  return [...new Set(sorted.map(({ name }) => name))];
}
