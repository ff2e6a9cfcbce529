import { join } from 'node:path';
import { nameWindow } from '../model/quota.ts';
import { inheritedEnvironment } from '../process/environment.ts';
import { writePrivateFile } from '../process/files.ts';
import {
  type Agent,
  type AgentRequest,
  type AgentSetup,
  configuredModel,
  failure,
  type Reply,
  wholePrompt,
} from './agent.ts';
import { describeExit, isFailure, launch } from './launch.ts';
import { readSpending } from './spending-file.ts';

const EXIT_UNAVAILABLE = 69;
const EXIT_USAGE_LIMIT = 75;

/** Any program as an agent; docs/agents.md has the protocol. */
export function createCommandAgent(setup: AgentSetup, command: readonly string[]): Agent {
  return {
    name: setup.name,
    label: setup.settings.label ?? setup.name,
    resumes: false,
    account: JSON.stringify(command),
    models: async () => configuredModel(setup) ?? [{ id: undefined, source: 'not stated in the settings' }],
    call: (request) => call(setup, command, request),
  };
}

async function call(setup: AgentSetup, command: readonly string[], request: AgentRequest): Promise<Reply> {
  const inputFile = join(request.scratch, 'input.json');
  const usageFile = join(request.scratch, 'usage.json');
  writePrivateFile(inputFile, JSON.stringify(request.protocolInput, null, 2));
  const env = {
    ...inheritedEnvironment(setup.settings.passEnv),
    LAPPING_ROLE: request.role,
    LAPPING_ROUND: String(request.round),
    LAPPING_INPUT: inputFile,
    LAPPING_USAGE: usageFile,
  };
  const result = await launch(setup, { command, env, cwd: request.copy, input: wholePrompt(request.prompt) }, request);
  if (isFailure(result)) return result;
  const exit = describeExit(result);
  const { resetsAt, ...spent } = readSpending(usageFile);
  switch (result.exitCode) {
    case 0:
      return { kind: 'answer', text: result.stdout, model: setup.settings.model, deniedReads: [], notes: [], ...spent };
    case EXIT_UNAVAILABLE:
      return failure('not-ready', exit);
    case EXIT_USAGE_LIMIT: {
      const windows = spent.windows ?? (resetsAt ? [{ name: nameWindow(undefined), usedPercent: 100, resetsAt }] : []);
      return { ...failure('limit', exit), ...spent, windows, resetsAt };
    }
    default:
      return { ...failure('crashed', exit), ...spent };
  }
}
