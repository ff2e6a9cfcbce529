import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished } from 'vitest';
import { BIN } from '../support/sandbox.ts';

/** The SDK's own client on the built CLI. A call waits for its run's end unless it says otherwise. */
export async function connect(box, { args = ['--timeout', '170'], cwd = box.root, options = {} } = {}) {
  const client = new Client({ name: 'test-client', version: '1' }, options);
  const transport = new StdioClientTransport({
    ...{ command: process.execPath, args: [BIN, 'mcp', ...args], cwd },
    env: box.env,
  });
  // Anything on stdout that is not protocol arrives here.
  const errors = [];
  client.onerror = (error) => errors.push(error.message);
  await client.connect(transport);
  onTestFinished(async () => {
    await client.close();
    expect(errors.filter((message) => !message.includes('unknown token'))).toEqual([]);
  });
  // The client holds results to the schemas that it has listed.
  const { tools } = await client.listTools();
  async function call(name, input = {}, request = {}) {
    const result = await client.callTool({ name, arguments: input }, { timeout: 175_000, ...request });
    return { ...result.structuredContent, isError: result.isError, text: result.content[0].text };
  }
  return { client, transport, tools, call };
}
