import { text } from 'node:stream/consumers';
import { type PushedRef, parsePushLines, stretchesOfPush } from '../../git/pushed.ts';
import { openRepository, type Repository } from '../../git/repository.ts';
import { resolveVerifiedRange } from '../../loop/receipts/range.ts';
import { verifyStretches } from '../../loop/receipts/verify.ts';
import type { Coverage, Leniency } from '../../model/coverage.ts';
import { LappingError } from '../../model/error.ts';
import { EXIT_CODES } from '../../model/report.ts';
import { describeCoverage } from '../../report/coverage.ts';
import { printListing } from '../listing.ts';
import type { CommonOptions } from '../options.ts';
import { startDirectory } from '../session.ts';

interface VerifyOptions extends CommonOptions, Leniency {
  prePush?: boolean;
}

export async function verify(options: VerifyOptions, first?: string, second?: string): Promise<void> {
  if (second !== undefined && !options.prePush)
    throw new LappingError('`lapping verify` takes one range.', `Write it as \`${first}..${second}\`.`);
  const repository = await openRepository(startDirectory(options));
  const coverage = await (options.prePush ? verifyPush : verifyRange)(repository, first, options);
  process.exitCode = EXIT_CODES[coverage.verdict];
  printListing(options.format, coverage, (paint) => describeCoverage(coverage, paint));
}

async function verifyRange(repository: Repository, range: string | undefined, leniency: Leniency): Promise<Coverage> {
  const { words, stretch } = await resolveVerifiedRange(repository, range);
  return verifyStretches(repository, words, [stretch], leniency);
}

async function verifyPush(repository: Repository, remote: string | undefined, leniency: Leniency): Promise<Coverage> {
  const refs = refsFromPreCommit() ?? parsePushLines(await readHookInput());
  const stretches = await stretchesOfPush(repository.git, refs, process.env.PRE_COMMIT_REMOTE_NAME || remote);
  const coverage = await verifyStretches(repository, 'this push', stretches, leniency);
  if (coverage.verdict !== 'findings') return coverage;
  const refusal = {
    message: 'The push is held back.',
    suggestion:
      '`git push --no-verify` pushes all the same. A commit of only lock or binary files needs that, as no run can pass it.',
  };
  return { ...coverage, obstacles: [...coverage.obstacles, refusal] };
}

/** The pre-commit framework reads git's lines itself. It names no range when the push holds the first commit. */
function refsFromPreCommit(): PushedRef[] | undefined {
  const { PRE_COMMIT_FROM_REF, PRE_COMMIT_TO_REF, PRE_COMMIT_LOCAL_BRANCH, PRE_COMMIT_REMOTE_BRANCH } = process.env;
  const local = PRE_COMMIT_TO_REF || PRE_COMMIT_LOCAL_BRANCH;
  if (!local) return undefined;
  const localName = PRE_COMMIT_LOCAL_BRANCH || local;
  return [{ localName, local, remoteName: PRE_COMMIT_REMOTE_BRANCH ?? '', remote: PRE_COMMIT_FROM_REF || undefined }];
}

function readHookInput(): Promise<string> {
  if (!process.stdin.isTTY) return text(process.stdin);
  throw new LappingError(
    '--pre-push reads the refs that git gives a pre-push hook, and its input is a terminal.',
    'By hand, run `lapping verify`. In lefthook, give the command `use_stdin: true`.',
  );
}
