import { type AnyMessage, type ClientContext, client } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import { parseJson } from '../../model/json.ts';
import type { Channel } from '../../process/dialogue.ts';
import { failure } from '../agent.ts';
import { excessInOutput, SHORTER_OUTPUT } from '../output-limits.ts';
import { BrokenOff, readMessage } from './broken-off.ts';
import { permissionSchema, type Turn } from './turn.ts';

const envelopeSchema = z.looseObject({ id: z.unknown().optional(), method: z.string().optional() });

/** Sends a request, and reads its answer. An error from the agent is thrown as the SDK's `RequestError`. */
export type Ask = <Result>(method: string, params: object, schema: z.ZodType<Result>) => Promise<Result>;

/**
 * Speaks to an agent for as long as `use` takes. The lines and the updates are read here, ahead of the SDK, which
 * goes on past what it cannot parse and tells only our stderr. What was lost so may have been a finding.
 */
export function connect<Result>(channel: Channel, turn: Turn, use: (ask: Ask) => Promise<Result>): Promise<Result> {
  const awaited = new Set<unknown>();
  const writable = new WritableStream<AnyMessage>({
    write(message) {
      if ('method' in message && 'id' in message) awaited.add(message.id);
      channel.send(JSON.stringify(message));
    },
  });
  const pull = async (controller: ReadableStreamDefaultController<AnyMessage>): Promise<void> => {
    for (;;) {
      const message = await nextMessage(channel);
      if (message.method === 'session/update') turn.update(message.params);
      else if (message.method !== undefined || awaited.delete(message.id))
        return controller.enqueue(message as AnyMessage);
    }
  };
  const askOf =
    (agent: ClientContext): Ask =>
    async (method, params, schema) =>
      readMessage(await agent.request(method, params), schema);
  return client({ name: 'lapping' })
    .onRequest('session/request_permission', permissionSchema, ({ params }) => turn.permit(params))
    .connectWith({ writable, readable: new ReadableStream({ pull }, { highWaterMark: 0 }) }, (agent) =>
      use(askOf(agent)),
    );
}

/** A banner or a log line is passed over. */
async function nextMessage(channel: Channel): Promise<z.infer<typeof envelopeSchema>> {
  for (;;) {
    const line = await channel.next();
    if (line === undefined) throw new BrokenOff();
    if (!line.startsWith('{') && !line.includes('"jsonrpc"')) continue;
    const excess = excessInOutput(line);
    if (excess) throw new BrokenOff(failure('flooded', `printed ${excess}`, SHORTER_OUTPUT));
    const message = parseJson(line, envelopeSchema);
    if (message) return message;
    throw new BrokenOff(failure('malformed', 'its stream of messages is damaged'));
  }
}
