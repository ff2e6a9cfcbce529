import { type PromptRequest, RequestError, type StopReason } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import type { Usage } from '../../model/call.ts';
import type { Channel } from '../../process/dialogue.ts';
import { type Environment, inheritedEnvironment } from '../../process/environment.ts';
import { type AgentRequest, type AgentSetup, type Failure, failure, type Reply } from '../agent.ts';
import { describeExit, isFailure, launch, providerFailure } from '../launch.ts';
import { orLimitOnStderr } from '../stderr-limit.ts';
import { BrokenOff } from './broken-off.ts';
import { type Ask, connect } from './connection.ts';
import { withMaterials } from './prompt.ts';
import { CHECK_COMMAND, openSession } from './session.ts';
import { Turn } from './turn.ts';

const AUTHENTICATION_REQUIRED = -32000;
const SIGN_IN = 'Sign in with the agent\'s own command, or name its key under its "passEnv" in the settings.';
const HAVE_IT_ASK = "Look at what it did, and have it ask first: that is in the agent's own settings.";

/** OpenCode ends its turn at a denial, for the user to say what comes next. */
const GO_ON = 'Your role does not allow that tool call. Go on without it, and end with your answer.';
const MAX_PROMPTS = 5;

const EARLY_ENDS = new Map<string, string>([
  ['max_tokens', 'the answer was cut off'],
  ['max_turn_requests', 'it used up its turns before it had an answer'],
  ['refusal', 'the model refused to answer'],
  ['cancelled', 'it cancelled its own turn'],
] satisfies [StopReason, string][]);

// Still a draft in the protocol. Thinking is counted apart from the output.
const tokensSchema = z.object({
  totalTokens: z.number(),
  outputTokens: z.number(),
  thoughtTokens: z.number().nullish(),
  cachedReadTokens: z.number().nullish(),
});
type Tokens = z.infer<typeof tokensSchema>;

const endSchema = z.object({ stopReason: z.string(), usage: tokensSchema.nullish().catch(undefined) });

export async function call(setup: AgentSetup, command: readonly string[], request: AgentRequest): Promise<Reply> {
  const env = inheritedEnvironment(setup.settings.passEnv);
  const turn = new Turn(request);
  let reply: Reply | undefined;
  const dialogue = async (channel: Channel): Promise<void> => {
    reply = await connect(channel, turn, (ask) => converse(ask, turn, request)).catch((error) => failureOf(error, env));
  };
  const program = await launch(setup, { command, env, cwd: request.copy, dialogue }, request);
  const breach = turn.tools.findBreach();
  if (breach) return failure('unsafe', `it ${breach}`, HAVE_IT_ASK);
  if (isFailure(program)) return program;
  if (reply) return isFailure(reply) ? orLimitOnStderr(reply, program, env) : reply;
  const ended = providerFailure(`it gave no answer and ${describeExit(program)}`, undefined, env, SIGN_IN);
  return turn.sessionId === undefined ? { ...ended, suggestion: ended.suggestion ?? CHECK_COMMAND } : ended;
}

async function converse(ask: Ask, turn: Turn, request: AgentRequest): Promise<Reply> {
  const { sessionId, model } = await openSession(ask, request);
  turn.sessionId = sessionId;
  const { text: task, attached } = withMaterials(request);
  const spent: Tokens[] = [];
  for (let prompts = 1; ; prompts++) {
    const { denials } = turn;
    const prompt: PromptRequest = { sessionId, prompt: [{ type: 'text', text: prompts === 1 ? task : GO_ON }] };
    const { stopReason, usage } = await ask('session/prompt', prompt, endSchema);
    if (usage?.totalTokens) spent.push(usage);
    if (stopReason !== 'end_turn') {
      const cause = stopReason === 'refusal' && request.role === 'grade' ? 'refused' : 'malformed';
      const reason = EARLY_ENDS.get(stopReason) ?? `the answer did not finish (${stopReason})`;
      return { ...failure(cause, reason), usage: sumTokens(spent) };
    }
    if (turn.text.trim() || turn.denials === denials || prompts === MAX_PROMPTS)
      return { kind: 'answer', text: turn.text, model, usage: sumTokens(spent), ...turn.tools.summarize(attached) };
  }
}

function sumTokens(spent: readonly Tokens[]): Usage | undefined {
  if (spent.length === 0) return undefined;
  const sum = (key: keyof Tokens): number => spent.reduce((total, tokens) => total + (tokens[key] ?? 0), 0);
  const outputTokens = sum('outputTokens') + sum('thoughtTokens');
  const inputTokens = Math.max(0, sum('totalTokens') - outputTokens);
  return { inputTokens, outputTokens, cachedInputTokens: sum('cachedReadTokens') };
}

/** Some agents give the provider's HTTP status as the code, and others its message under `data`. */
function failureOf(error: unknown, env: Environment): Failure | undefined {
  if (error instanceof BrokenOff) return error.fault;
  if (!(error instanceof RequestError)) throw error;
  const { code, message, data } = error;
  const status = code === AUTHENTICATION_REQUIRED ? 401 : code >= 400 && code < 600 ? code : undefined;
  return providerFailure(data ? `${message} ${JSON.stringify(data)}` : message, status, env, SIGN_IN);
}
