import { execa } from 'execa';
import { z } from 'zod';
import { findProgram, inheritedEnvironment } from '../process/environment.ts';
import type { Repository } from './repository.ts';

const TIMEOUT_MS = 5000;

/** `gh` is optional: when it is missing, signed out or offline, the run goes on without its answer. */
async function askGitHub<Shape>(
  repository: Repository,
  args: string[],
  schema: z.ZodType<Shape>,
): Promise<Shape | undefined> {
  const program = findProgram('gh');
  if (!program) return undefined;
  try {
    const { stdout } = await execa(program, args, {
      cwd: repository.root,
      env: { ...inheritedEnvironment(), GH_PROMPT_DISABLED: '1', NO_COLOR: '1' },
      extendEnv: false,
      stdin: 'ignore',
      timeout: TIMEOUT_MS,
    });
    return schema.parse(JSON.parse(stdout));
  } catch {
    return undefined;
  }
}

export async function pullRequestBase(repository: Repository): Promise<string | undefined> {
  const schema = z.object({ baseRefName: z.string(), state: z.literal('OPEN').optional() });
  return (await askGitHub(repository, ['pr', 'view', '--json', 'baseRefName,state'], schema))?.baseRefName;
}

export interface Issue {
  title: string;
  body: string;
}

export function readIssue(repository: Repository, number: string): Promise<Issue | undefined> {
  const schema = z.object({ title: z.string(), body: z.string() });
  return askGitHub(repository, ['issue', 'view', number, '--json', 'title,body'], schema);
}
