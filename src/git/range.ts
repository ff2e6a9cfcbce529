import { LappingError } from '../model/error.ts';
import type { History } from './history.ts';

export interface Range {
  from: string;
  to: string;
}

/** `A..B` and `A...B` both mean the commits of B since it left A. As in git, an end that is left out is HEAD. */
export function parseRange(range: string): Range {
  const [, from, to] = /^(.*?)\.{2,3}(.*)$/.exec(range) ?? [];
  if (from || to) return { from: from || 'HEAD', to: to || 'HEAD' };
  throw new LappingError(`"${range}" is not a range.`, 'Write it as A..B or A...B, such as `--range main..HEAD`.');
}

export async function resolveRangeEnd(history: History, { to }: Range): Promise<string> {
  const commit = await history.resolve(to);
  if (commit) return commit;
  throw new LappingError(
    `The range ends at "${to}", which does not name a commit in this repository.`,
    'Check its spelling, or fetch it first. `git branch --all` lists the branches.',
  );
}
