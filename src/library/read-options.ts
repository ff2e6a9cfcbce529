import { Command, CommanderError, type Option } from 'commander';
import type { CommonOptions } from '../cli/options.ts';
import { LappingError } from '../model/error.ts';
import { COMMAND_LINE_ONLY, type RunOptions, SEE_DOCS } from './options.ts';

/** Puts a call's options through the command's own parser, so that both have the same checks and defaults. */
export function readOptions<Flags extends CommonOptions>(
  define: (command: Command) => Command,
  { cwd, signal: _signal, onEvent: _onEvent, ...given }: RunOptions,
  words: readonly string[] = [],
): Flags {
  if (!Array.isArray(words) || words.some((word) => typeof word !== 'string' || word === ''))
    throw new LappingError('`paths` must be a list of paths, and `requirement` a text.', SEE_DOCS);
  const command = define(new Command())
    .exitOverride()
    .configureOutput({ outputError: () => {} });
  const known = command.options.filter((option) => !COMMAND_LINE_ONLY.some((name) => name === option.attributeName()));
  const args = Object.entries(given).flatMap(([name, value]) => {
    if (value === undefined) return [];
    const option = known.find((each) => each.attributeName() === name);
    if (option) return toArguments(option, value);
    throw new LappingError(
      `"${name}" is not an option of this call.`,
      `Its flags are ${known.map((each) => each.attributeName()).join(', ')}; ${SEE_DOCS}`,
    );
  });
  try {
    command.parse(args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    throw new LappingError(error.message.replace(/^error: /, ''), SEE_DOCS);
  }
  return { ...command.opts<Flags>(), C: cwd, format: 'json' };
}

/** A list that a caller's filter left empty must not stand for everything, which `finish` would then commit. */
export function readPaths(paths: string[] | undefined): string[] {
  if (paths?.length === 0)
    throw new LappingError('`paths` is empty, so it chooses nothing.', 'Leave it out to take the whole change.');
  return paths === undefined ? [] : paths;
}

function toArguments(option: Option, value: unknown): string[] {
  const refuse = (expected: string): never => {
    throw new LappingError(`"${option.attributeName()}" must be ${expected}.`, SEE_DOCS);
  };
  if (!option.required) {
    if (typeof value !== 'boolean') return refuse('true or false');
    return value === option.negate ? [] : [`${option.long}`];
  }
  const values: unknown[] = [value].flat();
  if (values.some((each) => typeof each !== 'string' && typeof each !== 'number')) return refuse('text or a number');
  return (option.flags.endsWith('<a,b>') ? [values.join(',')] : values).map((each) => `${option.long}=${each}`);
}
