import { BaseLookupError, findBase, forkPoint, resolveRef } from '../../git/base.ts';
import { History } from '../../git/history.ts';
import type { Stretch } from '../../git/pushed.ts';
import { parseRange, resolveRangeEnd } from '../../git/range.ts';
import { currentBranch, headCommit, type Repository } from '../../git/repository.ts';
import { LappingError } from '../../model/error.ts';

const NAME_A_RANGE = 'Name the range, as in `lapping verify HEAD~1..HEAD`.';

interface NamedStretch {
  words: string;
  stretch: Stretch;
}

/** Without a range, the commits that a finishing pass of a clean tree would review. */
export async function resolveVerifiedRange(repository: Repository, range: string | undefined): Promise<NamedStretch> {
  const history = new History(repository);
  try {
    return await (range === undefined ? defaultRange(repository, history) : givenRange(history, range));
  } catch (error) {
    if (!(error instanceof BaseLookupError)) throw error;
    // Its own remedy names a flag of `finish`.
    const fetch = (await history.isShallow()) ? 'Fetch the whole history with `git fetch --unshallow`. ' : '';
    throw new LappingError(error.message, `${fetch}${NAME_A_RANGE}`);
  }
}

async function givenRange(history: History, range: string): Promise<NamedStretch> {
  if (!/[^.]\.\.|\.\.[^.]/.test(range)) throw new LappingError(`"${range}" is not a range.`, NAME_A_RANGE);
  const ends = parseRange(range);
  const [from, tip] = [await resolveRef(history, ends.from), await resolveRangeEnd(history, ends)];
  // Without a commit in common, a shallow clone would pass off the part that it holds as the whole range.
  await forkPoint(history, tip, from, ends.to);
  return { words: `${ends.from}..${ends.to}`, stretch: { tip, name: ends.to, known: [from.commit] } };
}

async function defaultRange(repository: Repository, history: History): Promise<NamedStretch> {
  const [head, branch] = await Promise.all([headCommit(repository), currentBranch(repository)]);
  if (head === null) throw new LappingError('This branch has no commit yet.', 'Finish a change with `lapping` first.');
  const { commit, name } = await findBase({ repository, history, head, branch });
  return { words: `${name}..HEAD`, stretch: { tip: head, name: 'HEAD', known: commit ? [commit] : [] } };
}
