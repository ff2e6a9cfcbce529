import { setTimeout as sleep } from 'node:timers/promises';
import {
  type InitializeRequest,
  type NewSessionRequest,
  PROTOCOL_VERSION,
  type SetSessionConfigOptionRequest,
} from '@agentclientprotocol/sdk';
import { z } from 'zod';
import { packageVersion } from '../../process/package-root.ts';
import { type AgentRequest, failure } from '../agent.ts';
import { BrokenOff } from './broken-off.ts';
import type { Ask } from './connection.ts';

/** A program that was started without its ACP flag waits for the end of its input. */
const GREETING_SECONDS = 120;
export const CHECK_COMMAND =
  'Check that its "command" in the settings starts it as an ACP agent, as `opencode acp` does.';

const greetingSchema = z.object({
  protocolVersion: z.number(),
  agentCapabilities: z
    .object({ sessionCapabilities: z.object({ additionalDirectories: z.unknown().optional() }).nullish() })
    .nullish(),
});

const optionsSchema = z
  .array(z.object({ id: z.string(), category: z.string().nullish(), currentValue: z.unknown() }))
  .nullish();

const sessionSchema = z.object({
  sessionId: z.string(),
  configOptions: optionsSchema,
  // The draft that came before `configOptions`, and that Gemini CLI follows.
  models: z.object({ currentModelId: z.string() }).nullish(),
});

export interface Session {
  sessionId: string;
  /** As far as the agent shows it. */
  model: string | undefined;
}

/** lapping offers no files, terminal or MCP server of its own: the agent works on the copy with its own tools. */
export async function openSession(ask: Ask, request: AgentRequest): Promise<Session> {
  const { agentCapabilities } = await greet(ask);
  const takesFolders = agentCapabilities?.sessionCapabilities?.additionalDirectories;
  const wanted: NewSessionRequest = {
    cwd: request.copy,
    mcpServers: [],
    ...(takesFolders ? { additionalDirectories: [request.materials] } : {}),
  };
  const session = await ask('session/new', wanted, sessionSchema);
  return { sessionId: session.sessionId, model: await chooseModel(ask, session, request.model.id) };
}

async function greet(ask: Ask): Promise<z.infer<typeof greetingSchema>> {
  const hello: InitializeRequest = {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
    clientInfo: { name: 'lapping', version: packageVersion() },
  };
  const greeting = await Promise.race([
    ask('initialize', hello, greetingSchema),
    sleep(GREETING_SECONDS * 1000, undefined, { ref: false }),
  ]);
  if (greeting?.protocolVersion === PROTOCOL_VERSION) return greeting;
  const reason = greeting
    ? `it speaks version ${greeting.protocolVersion} of the protocol, and lapping version ${PROTOCOL_VERSION}`
    : `it did not answer the protocol's first message in ${GREETING_SECONDS} s`;
  throw new BrokenOff(failure('not-ready', reason, CHECK_COMMAND));
}

/** A review by another model than the one that was set must not go by its name. */
async function chooseModel(
  ask: Ask,
  { sessionId, configOptions, models }: z.infer<typeof sessionSchema>,
  wanted: string | undefined,
): Promise<string | undefined> {
  const option = configOptions?.find(({ category }) => category === 'model');
  const current = typeof option?.currentValue === 'string' ? option.currentValue : models?.currentModelId;
  if (wanted === undefined || wanted === current) return current;
  if (option) {
    const change: SetSessionConfigOptionRequest = { sessionId, configId: option.id, value: wanted };
    const now = await ask('session/set_config_option', change, z.object({ configOptions: optionsSchema }));
    if (now.configOptions?.find(({ id }) => id === option.id)?.currentValue === wanted) return wanted;
  } else if (models) {
    await ask('session/set_model', { sessionId, modelId: wanted }, z.unknown());
    return wanted;
  }
  throw new BrokenOff(
    failure(
      'unknown-model',
      `it does not let lapping choose the model ${wanted}`,
      'Take its "model" out of the settings, and choose the model in its "command" or in its own settings.',
    ),
  );
}
