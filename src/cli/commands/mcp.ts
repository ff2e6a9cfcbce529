import { refuseInsideAgent } from '../../loop/nesting.ts';
import { serve } from '../../mcp/server.ts';
import type { CommonOptions } from '../options.ts';
import { startDirectory } from '../session.ts';

/** It opens no repository yet: a client starts its servers in any folder, and each call then says what is wrong. */
export async function mcp(options: CommonOptions & { timeout: number }): Promise<void> {
  refuseInsideAgent();
  const directory = startDirectory(options);
  if (process.stdin.isTTY)
    process.stderr.write('Serving MCP on stdio; Ctrl-D ends it. `lapping mcp --help` says how to register it.\n');
  await serve({ directory, waitSeconds: options.timeout });
}
