import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Severity } from '../model/finding.ts';
import type { Allowance, Plan } from '../model/plan.ts';
import { SEVERITIES } from '../model/severities.ts';
import { parseShare, SHARE_FORMS } from '../model/share.ts';
import type { Format } from './formats.ts';

export interface CommonOptions {
  C?: string;
  format: Format;
}

export interface ChangeOptions extends CommonOptions, Allowance {
  base?: string;
  range?: string;
  uncommitted?: boolean;
  staged?: boolean;
  exclude?: string[];
  goal?: string;
  contract?: string;
  config?: string;
  trust?: boolean;
  /** No flag: the pre-commit hook sets it, to do without what is not trusted. */
  rulesAlone?: boolean;
  stages?: string[];
  yes?: boolean;
  keepWork?: boolean;
  fixer?: string;
  onStretch?: Plan['onStretch'];
  message?: string;
  commit?: boolean;
  quick?: boolean;
  dryRun?: boolean;
  cache?: boolean;
  cacheDir?: string;
  detach?: boolean;
}

export interface ReviewOptions extends ChangeOptions {
  failOn: Severity;
  /** A number, or the address of a pull request. */
  pr?: string;
  patch?: string;
  maxFiles?: number;
  maxFindings?: number;
  panel?: boolean;
  suggest?: boolean;
}

export interface ResumeOptions extends CommonOptions, Allowance {
  decide?: string[];
  skip?: string[];
  yes?: boolean;
  wait?: boolean;
  detach?: boolean;
}

export interface StatusOptions extends CommonOptions {
  wait?: boolean;
  timeout?: number;
}

export function collect(value: string, previous: string[] = []): string[] {
  return [...previous, nonEmpty(value)];
}

export function nonEmpty(value: string): string {
  if (value.trim() === '') throw new InvalidArgumentError('It must not be empty.');
  return value;
}

export function wholeNumber(value: string): number {
  if (!/^\d{1,9}$/.test(value)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(value);
}

export function positiveNumber(value: string): number {
  if (wholeNumber(value) === 0) throw new InvalidArgumentError('It must be at least 1.');
  return Number(value);
}

export function pullRequestReference(value: string): string {
  const [, number] = /^#?([1-9]\d{0,8})$/.exec(value) ?? [];
  const [, address] = /^(https?:\/\/[\w.:-]+\/[\w.-]+\/[\w.-]+\/pull\/[1-9]\d{0,8})([/?#].*)?$/.exec(value) ?? [];
  const reference = number ?? address;
  if (reference === undefined) throw new InvalidArgumentError('It must be the number or the URL of a pull request.');
  return reference;
}

function tokenCount(value: string): number {
  const [, digits, unit = ''] = /^(\d{1,12}|\d{1,9}\.\d{1,3}(?=[km]))([km]?)$/.exec(value.toLowerCase()) ?? [];
  if (digits === undefined)
    throw new InvalidArgumentError('It must be a number of tokens, such as 80000, 500k or 1.5m.');
  return Math.round(Number(digits) * (unit === 'm' ? 1_000_000 : unit === 'k' ? 1000 : 1));
}

function minutes(value: string): number {
  if (!/^\d{1,6}(\.\d{1,6})?$/.test(value))
    throw new InvalidArgumentError('It must be a number of minutes, such as 20 or 0.5.');
  return Number(value);
}

function share(value: string): number {
  const percent = parseShare(value);
  if (percent === undefined) throw new InvalidArgumentError(`It must be ${SHARE_FORMS}.`);
  return percent;
}

function addAllowanceOptions(command: Command): Command {
  return command
    .optionsGroup('Spending:')
    .option('--max-calls <n>', 'pause before model call n+1', wholeNumber)
    .option('--max-tokens <n>', 'pause before the next call once this many are used, as in 500k', tokenCount)
    .option('--max-minutes <n>', 'pause before the next call once the run has taken this long', minutes)
    .option('--reserve <share>', 'keep this much of each usage window for yourself, as in 20%', share);
}

export function addSpendingOptions(command: Command, { hasQuick = true } = {}): Command {
  addAllowanceOptions(command);
  if (hasQuick)
    command.addOption(
      new Option('--quick', 'one reviewer, the one with more room, and one re-review').conflicts('panel'),
    );
  return command
    .option('--dry-run', 'show the stages, models, calls and tokens to expect, and call no model')
    .option('--no-cache', 'ask again, even where an answer is cached');
}

export function addDetachOption(command: Command): Command {
  const help = 'go on in the background and exit 50; `lapping status --wait` gives the verdict';
  return command.optionsGroup('Long runs:').addOption(new Option('--detach', help).conflicts(['dryRun', 'patch']));
}

export function cacheDirectoryOption(): Option {
  return new Option('--cache-dir <dir>', 'keep cached answers there (or set LAPPING_CACHE_DIR)').argParser(nonEmpty);
}

const FINISH_HELP = {
  range: 'these commits; b must be HEAD, and the tree clean',
  yes: 'never prompt; implies --on-stretch defer, never --trust',
};

/** The options that choose a change set and its contract. */
export function addChangeOptions(command: Command, help = FINISH_HELP): Command {
  command
    .argument('[paths...]', 'after `--`: only these files and folders')
    .optionsGroup('Choosing the change:')
    .option('--base <ref>', 'everything since HEAD left this ref', nonEmpty)
    .addOption(new Option('--range <a..b>', help.range).conflicts(['base', 'uncommitted', 'staged']))
    .addOption(new Option('--uncommitted', 'only what differs from HEAD').conflicts(['base', 'staged']))
    .option('--staged', 'only what is staged')
    .option('--exclude <glob>', 'leave these paths out (repeatable)', collect)
    .optionsGroup('Its purpose:')
    .option('--goal <text>', 'what the change is for', nonEmpty)
    .option('--contract <file>', 'the whole contract, as Markdown', nonEmpty);
  return addSettingsOptions(command, help.yes);
}

export function configOption(): Option {
  return new Option('--config <file>', "use this file in place of the repository's, and trust it").argParser(nonEmpty);
}

export function stagesOption(): Option {
  return new Option('--stages <a,b>', 'replace the list of stages').argParser((value) =>
    value.split(',').map((name) => nonEmpty(name).trim()),
  );
}

export function addSettingsOptions(command: Command, yesHelp: string): Command {
  return command
    .optionsGroup('Settings:')
    .addOption(configOption())
    .option('--trust', "allow the commands in the repository's settings")
    .addOption(stagesOption())
    .addOption(cacheDirectoryOption())
    .option('--yes', yesHelp)
    .option('--keep-work', 'keep the work directory');
}

export function addFinishOptions(command: Command): Command {
  command
    .optionsGroup('Fixing and committing:')
    .option('--fixer <name>', 'the agent that makes the fixes, or `me` to pause for your own edits', nonEmpty);
  return addSpendingOptions(addCommitOptions(command, 'fixes'));
}

export function addCommitOptions(command: Command, edits: 'fixes' | 'work'): Command {
  const stretch = `when ${edits === 'work' ? 'the work' : 'a fix'} outgrows the contract (default: ask)`;
  return (
    command
      .addOption(new Option('--on-stretch <choice>', stretch).choices(['ask', 'defer', 'widen']))
      // As with git, each further -m is a paragraph.
      .option('-m, --message <text>', "the commits' message", (value, previous?: string) =>
        [previous ?? [], nonEmpty(value)].flat().join('\n\n'),
      )
      .option('--no-commit', `leave the ${edits} in the working tree`)
  );
}

export function failOnOption(): Option {
  return new Option('--fail-on <severity>', 'the lowest severity of an open finding that gives exit 10')
    .choices(SEVERITIES)
    .default('major');
}

export function addReviewOptions(command: Command): Command {
  addChangeOptions(command, {
    range: 'these commits, whatever is checked out or edited',
    yes: 'never prompt; a review never does',
  })
    .optionsGroup('Choosing the change:')
    .addOption(
      new Option('--pr <n>', 'this pull request, read through gh and never checked out')
        .argParser(pullRequestReference)
        .conflicts(['base', 'range', 'uncommitted', 'staged']),
    )
    .addOption(
      new Option('--patch <file>', 'only run the rules on this patch; - is stdin')
        .argParser(nonEmpty)
        .conflicts([
          'base',
          'range',
          'pr',
          'uncommitted',
          'staged',
          'contract',
          'panel',
          'suggest',
          'maxCalls',
          'maxTokens',
          'maxMinutes',
          'quick',
          'dryRun',
          'keepWork',
        ]),
    )
    .optionsGroup('Reviewing:')
    .addOption(failOnOption())
    .option('--max-findings <n>', 'exit 10 also when more than n findings are open, however slight', wholeNumber)
    .option('--max-files <n>', 'review at most n files, source first; any more make it incomplete', positiveNumber)
    .option('--panel', 'four finders at once: bug, security, performance and quality')
    .option('--suggest', 'attach patches that pass the gate, and apply none');
  return addSpendingOptions(command);
}

export function addResumeOptions(command: Command): Command {
  command
    .option(
      '--decide <id=choice>',
      "one of a question's choices, or for a finding dismiss:REASON or reopen (repeatable)",
      collect,
    )
    .option('--skip <stage>', 'go on without this stage (repeatable)', collect)
    .option('--wait', 'at a usage limit, sleep until it resets')
    .option('--yes', 'never prompt, and defer what outgrows the contract');
  return addAllowanceOptions(command);
}
