import type { RequestPermissionResponse } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import type { AgentRequest } from '../agent.ts';
import { readMessage } from './broken-off.ts';
import { ToolCalls, toolCallSchema } from './tool-calls.ts';

const updateSchema = z.object({ sessionId: z.string(), update: z.looseObject({ sessionUpdate: z.string() }) });
const chunkSchema = z.object({ content: z.object({ text: z.string().optional() }) });
export const permissionSchema = z.object({
  toolCall: toolCallSchema,
  options: z.array(z.object({ optionId: z.string(), kind: z.string() })),
});

/** Hears an agent out during one call, and answers its requests for permission. */
export class Turn {
  readonly tools: ToolCalls;
  /** What it has said since it last took up a tool. */
  text = '';
  denials = 0;
  /** Set when the prompt is sent. What is said before that, or in another session, is no answer. */
  sessionId?: string;

  constructor(request: AgentRequest) {
    this.tools = new ToolCalls(request);
  }

  update(params: unknown): void {
    const { sessionId, update } = readMessage(params, updateSchema);
    const { sessionUpdate: kind } = update;
    if (kind === 'tool_call') this.text = '';
    if (kind === 'tool_call' || kind === 'tool_call_update') this.tools.record(readMessage(update, toolCallSchema));
    if (kind === 'agent_message_chunk' && sessionId === this.sessionId)
      this.text += readMessage(update, chunkSchema).content.text ?? '';
  }

  /** Never an "always", which the agent would store in the user's own settings. */
  permit({ toolCall, options }: z.infer<typeof permissionSchema>): RequestPermissionResponse {
    this.text = '';
    const [allow, reject] = ['allow_once', 'reject_once'].map((kind) => options.find((option) => option.kind === kind));
    const isAllowed = this.tools.decide(toolCall, allow !== undefined);
    if (!isAllowed) this.denials++;
    const chosen = isAllowed ? allow : reject;
    return { outcome: chosen ? { outcome: 'selected', optionId: chosen.optionId } : { outcome: 'cancelled' } };
  }
}
