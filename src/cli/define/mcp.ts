import type { Command } from 'commander';
import { wholeNumber } from '../options.ts';
import { examples } from './examples.ts';

/** The MCP SDK's clients give up on a call after 60 seconds, unless they are told otherwise. */
const WAIT_SECONDS = 45;

const EXAMPLES = examples({
  'claude mcp add lapping -- lapping mcp': 'register it with Claude Code',
  'codex mcp add lapping -- lapping mcp': 'register it with Codex',
  'lapping mcp --timeout 20': 'for a client that gives up on a call after 30 seconds',
});

export function defineMcp(program: Command): void {
  program
    .command('mcp')
    .description("serve lapping's tools to a coding agent, over MCP on stdio")
    .option(
      '--timeout <seconds>',
      'answer "still running" after this long, and let the run go on',
      wholeNumber,
      WAIT_SECONDS,
    )
    .addHelpText('after', EXAMPLES)
    .action(async (_, command: Command) => {
      const { mcp } = await import('../commands/mcp.ts');
      await mcp(command.optsWithGlobals());
    });
}
