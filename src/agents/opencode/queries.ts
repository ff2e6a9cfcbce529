import { join } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../../model/json.ts';
import { pickVariables } from '../../process/environment.ts';
import { makePrivateFolder } from '../../process/files.ts';
import type { ProgramResult } from '../../process/run-program.ts';
import { type AgentSetup, type Failure, failure } from '../agent.ts';
import { describeExit, isFailure, launch } from '../launch.ts';
import { type AgentProfile, environmentFor } from './config.ts';

// What OpenCode is asked without a model call.

const resolvedAgentSchema = z.object({
  permission: z.array(z.object({ permission: z.string(), pattern: z.string(), action: z.string() })),
  tools: z.record(z.string(), z.boolean()),
});

export function runDirectoryOf(setup: AgentSetup): string {
  return join(setup.workDirectory, 'opencode');
}

export function query(setup: AgentSetup, args: string[], profile?: AgentProfile): Promise<ProgramResult | Failure> {
  return launch(setup, {
    command: ['opencode', ...args],
    env: environmentFor(setup, profile),
    cwd: runDirectoryOf(setup),
  });
}

/** Makes the empty repository that it starts in. */
export async function prepare(setup: AgentSetup): Promise<Failure | undefined> {
  if (/[*?{}]/.test(setup.workDirectory)) {
    return failure(
      'not-ready',
      "the work directory's path holds characters that OpenCode's rules treat as patterns",
      'Set TMPDIR to a path without *, ? or braces.',
    );
  }
  const env = { ...pickVariables((name) => name === 'PATH'), GIT_CONFIG_GLOBAL: '/dev/null' };
  const cwd = makePrivateFolder(runDirectoryOf(setup));
  const result = await launch(setup, { command: ['git', 'init', '--quiet', '--template='], env, cwd });
  if (isFailure(result)) return result;
  return result.exitCode === 0 ? undefined : failure('not-ready', `git init ${describeExit(result)}`);
}

export async function listModels(setup: AgentSetup): Promise<string[] | Failure> {
  const result = await query(setup, ['models', '--pure']);
  if (isFailure(result)) return result;
  if (result.exitCode !== 0) return failure('not-ready', `\`opencode models\` ${describeExit(result)}`);
  return result.stdout.split('\n').map((line) => line.trim());
}

/** A user's own agent of the same name is merged into ours and can switch tools back on. */
export async function preflight(setup: AgentSetup, profile: AgentProfile): Promise<Failure | undefined> {
  const result = await query(setup, ['debug', 'agent', profile.name, '--pure'], profile);
  if (isFailure(result)) return result;
  const agent = parseJson(result.stdout, resolvedAgentSchema);
  if (!agent) return failure('not-ready', `OpenCode's preflight gave no agent and ${describeExit(result)}`);
  const tools = Object.keys(agent.tools)
    .filter((tool) => agent.tools[tool])
    .sort();
  const fallback = agent.permission.findLast((rule) => rule.permission === '*' && rule.pattern === '*');
  if (tools.join() === profile.tools.join() && fallback?.action === 'deny') return undefined;
  return failure(
    'not-ready',
    `OpenCode's preflight shows that ${profile.name} is not confined (tools: ${tools.join(', ')}; all else: ${fallback?.action})`,
    `Remove the agent named ${profile.name} from your OpenCode settings in ~/.opencode.`,
  );
}
