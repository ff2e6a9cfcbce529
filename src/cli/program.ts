import { Command, Option } from 'commander';
import { packageVersion } from '../process/package-root.ts';
import { defineDoctor } from './define/doctor.ts';
import { examples } from './define/examples.ts';
import { defineHistory } from './define/history.ts';
import { defineInit } from './define/init.ts';
import { defineMcp } from './define/mcp.ts';
import { definePreCommit } from './define/pre-commit.ts';
import { defineRuns } from './define/runs.ts';
import { defineTools } from './define/tools.ts';
import { defineVerify } from './define/verify.ts';
import { FORMATS } from './formats.ts';

const EXAMPLES = examples(
  {
    lapping: 'finish what you are working on',
    'lapping --goal "Retry failed uploads"': 'say what the change is for',
    'lapping --base main --no-commit': 'review the branch, leave the fixes in the tree',
    'lapping --staged -m "Add retries" --yes': 'commit only what is staged, and never prompt',
    'lapping doctor': 'see which reviewers are ready',
    'lapping build "Retry failed uploads"': 'have it built, until a second model approves',
  },
  '`lapping finish --help` lists the options of a run.',
);

/** Each command's code is loaded only when it runs. */
export function createProgram(args: readonly string[]): Command {
  const program = new Command('lapping')
    .description('Review a change, fix what fits its scope, and commit it.')
    .version(packageVersion(), '-V, --version', 'print the version')
    .option('-C <dir>', 'run as if started there')
    .addOption(new Option('--format <format>', "the report's form, on stdout").choices(FORMATS).default('text'))
    .configureHelp({ showGlobalOptions: true, subcommandTerm: (command) => command.name() })
    .configureOutput({ outputError: () => {} })
    .addHelpText('after', EXAMPLES)
    .exitOverride();

  defineRuns(program.commandsGroup('Runs:'), args);
  defineHistory(program.commandsGroup('After a run:'));
  defineVerify(program.commandsGroup('In hooks and agents:'));
  definePreCommit(program);
  defineMcp(program);
  defineDoctor(program.commandsGroup('Setting up:'));
  defineInit(program);
  defineTools(program);
  program.helpCommand(true);
  return program;
}
