import { isNetworkAssumed, whyUnreachable } from '../../agents/health/reach.ts';
import { NotTrusted } from '../../config/load-settings.ts';
import { openRepository, type Repository } from '../../git/repository.ts';
import { Git } from '../../git/run-git.ts';
import { stateDirectory } from '../../journal/runs.ts';
import { LappingError } from '../../model/error.ts';
import { type HealthCheck, isOlder, type Observation, observe, versionIn } from '../../model/health.ts';
import { findUnwritableGitDirectory } from '../../process/enclosure.ts';
import { inheritedEnvironment } from '../../process/environment.ts';

const OLDEST_NODE = '20.18.0';
const OLDEST_GIT = '2.39.0';
/** `doctor` changes nothing, so it has no `--trust` of its own. */
const HOW_TO_TRUST = 'Read it, then trust it with `lapping --uncommitted --dry-run --trust`, which calls no model.';

/** A fault in the user's words. Anything else that is thrown is a bug, and stays one. */
export function faultOf(error: unknown): Observation {
  if (!(error instanceof LappingError)) throw error;
  return observe('fault', error.message, error instanceof NotTrusted ? HOW_TO_TRUST : error.suggestion);
}

function judgeVersion(program: string, version: string | undefined, oldest: string): Observation {
  const remedy = `Install ${program} ${oldest} or later.`;
  if (!version) return observe('warning', 'it printed no version number', remedy);
  if (isOlder(version, oldest)) return observe('warning', `${version}, older than any that is tested`, remedy);
  return observe('ok', version);
}

export function checkNode(): HealthCheck {
  return { name: 'node', ...judgeVersion('Node.js', process.versions.node, OLDEST_NODE) };
}

export async function checkGit(directory: string): Promise<HealthCheck> {
  const said = new Git(directory, inheritedEnvironment()).line(['--version']);
  return { name: 'git', ...(await said.then((line) => judgeVersion('git', versionIn(line), OLDEST_GIT), faultOf)) };
}

export async function checkRepository(directory: string): Promise<{ repository?: Repository; seen: Observation }> {
  try {
    const repository = await openRepository(directory);
    const locked = findUnwritableGitDirectory(stateDirectory(repository.gitDir));
    return {
      repository,
      seen: locked ? observe('fault', locked.message, locked.suggestion) : observe('ok', repository.root),
    };
  } catch (error) {
    const fault = faultOf(error);
    return { seen: /not a git repository/.test(fault.detail) ? observe('note', 'none here; a run needs one') : fault };
  }
}

/** Only a warning, since a run may need none. Each agent that does has a fault of its own. */
export async function checkNetwork(): Promise<HealthCheck> {
  const problem = await whyUnreachable('remote');
  const seen = problem
    ? observe('warning', problem.message, problem.suggestion)
    : isNetworkAssumed()
      ? observe('not-checked', 'LAPPING_NETWORK says that it is open')
      : observe('ok', 'nothing here shuts it off; no host was tried');
  return { name: 'network', ...seen };
}
