import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { LappingError } from '../model/error.ts';
import { inheritedEnvironment } from '../process/environment.ts';
import { tailOf } from '../process/run-program.ts';
import { Git } from './run-git.ts';

const QUESTIONS = {
  top: ['--show-toplevel'],
  prefix: ['--show-prefix'],
  gitDir: ['--git-dir'],
  commonDir: ['--git-common-dir'],
  indexFile: ['--git-path', 'index'],
  objectsDir: ['--git-path', 'objects'],
  objectFormat: ['--show-object-format'],
};

export type Whereabouts = Record<keyof typeof QUESTIONS, string>;

/** Which repository and index are meant. A hook's variables are read here, and passed to nothing. */
export async function findWhereabouts(directory: string): Promise<Whereabouts> {
  const isTold = (name: string): boolean => process.env[name] !== undefined;
  if (isTold('GIT_WORK_TREE')) return ask(directory, ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE']);
  if (!isTold('GIT_DIR') && !isTold('GIT_INDEX_FILE')) return ask(directory, []);

  // With GIT_DIR alone, git takes the current folder for the top. After a hook's `cd`, every file would look deleted.
  const [told, around] = await Promise.all([
    ask(directory, ['GIT_DIR', 'GIT_INDEX_FILE']).catch(() => undefined),
    ask(directory, []).catch(() => undefined),
  ]);
  if (!around) return told ?? ask(directory, ['GIT_DIR', 'GIT_INDEX_FILE']);
  if (!told) return around;
  // Set by hand, GIT_DIR wins as it does for git. Left over from a hook, it says nothing about another repository.
  const isFromGit = isTold('GIT_PREFIX') || isTold('GIT_INDEX_FILE');
  if (told.gitDir !== around.gitDir && !isFromGit) return told;
  const indexFolder = dirname(told.indexFile);
  const isAnothersIndex = indexFolder !== around.gitDir && existsSync(join(indexFolder, 'HEAD'));
  return isAnothersIndex ? around : { ...around, indexFile: told.indexFile };
}

async function ask(directory: string, variables: string[]): Promise<Whereabouts> {
  const git = new Git(directory, { ...inheritedEnvironment(variables), LC_ALL: 'C' });
  const revParse = async (flags: string[]): Promise<string> => {
    const { exitCode, stdout, stderr } = await git.attempt(['rev-parse', '--path-format=absolute', ...flags]);
    if (exitCode === 0) return stdout.toString().replace(/\n$/, '');
    throw new LappingError(
      `${directory} is not in a git working tree that lapping can use (${tailOf(stderr, 1) || 'git named none'}).`,
      'Run lapping inside a repository, or point to one with `-C DIR`.',
    );
  };
  const questions = Object.values(QUESTIONS);
  const lines = (await revParse(questions.flat())).split('\n');
  // rev-parse has no -z, so a newline in a folder's name takes one call for each answer.
  const answers = lines.length === questions.length ? lines : await Promise.all(questions.map(revParse));
  return Object.fromEntries(Object.keys(QUESTIONS).map((name, index) => [name, answers[index]])) as Whereabouts;
}
