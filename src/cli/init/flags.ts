import { LappingError } from '../../model/error.ts';
import type { HookName } from '../../model/hooks.ts';
import type { InitAnswers } from '../../model/init-answers.ts';
import { withForwardSlashes } from '../../model/paths.ts';
import type { Seat } from '../../model/seat.ts';
import { unique } from '../../model/text.ts';
import type { CommonOptions } from '../options.ts';

const NONE = 'none';
/** As in the settings. */
export const MAX_ENTRY_LENGTH = 1000;

export interface InitOptions extends CommonOptions, Partial<Pick<InitAnswers, 'pullRequests' | 'mergeBy'>> {
  build?: boolean;
  skill?: boolean;
  /** True for both. */
  hooks?: true | HookName;
  yes?: boolean;
  builder?: string;
  reviewer?: string;
  branchFor?: string[];
  blocker?: string[];
  private?: string[];
  tester?: string;
}

/** The answers that the flags give. */
export function readFlags(options: InitOptions): Partial<InitAnswers> {
  const { builder, reviewer, branchFor, pullRequests, mergeBy, blocker, tester } = options;
  return {
    builder: builder === undefined ? undefined : readSeat('--builder', builder),
    reviewer: reviewer === undefined ? undefined : readSeat('--reviewer', reviewer),
    branchFor: branchFor && readPolicy(branchFor.flatMap(splitAtCommas)),
    pullRequests,
    mergeBy,
    blockers: blocker && readList('--blocker', blocker),
    private: options.private && readList('--private', options.private.flatMap(splitAtCommas)).map(withForwardSlashes),
    tester: tester === NONE ? null : tester,
  };
}

function readSeat(flag: string, value: string): Seat {
  const [, agent, model] = /^([^:\s]+)(?::(\S+))?$/.exec(value) ?? [];
  if (agent !== undefined) return { agent, model };
  throw new LappingError(
    `${flag} "${value}" is not an agent's name.`,
    'Give a name, as in `codex`, or a name and a model, as in `claude:opus`.',
  );
}

function readPolicy(values: readonly string[]): InitAnswers['branchFor'] {
  const entries = readList('--branch-for', values, ['always', 'never', NONE]);
  const [first = 'never'] = entries;
  return first === 'always' || first === 'never' ? first : entries;
}

function readList(flag: string, values: readonly string[], loneWords: readonly string[] = [NONE]): string[] {
  const entries = unique(values.map((value) => value.trim()));
  if (entries.some((entry) => entry === '' || entry.length > MAX_ENTRY_LENGTH)) {
    throw new LappingError(
      `${flag} has an entry that is empty, or longer than ${MAX_ENTRY_LENGTH} characters.`,
      `Mend that entry, or give \`${flag} ${NONE}\` for none at all.`,
    );
  }
  const lone = entries.find((entry) => loneWords.includes(entry));
  if (lone && entries.length > 1)
    throw new LappingError(`\`${flag} ${lone}\` cannot go with other entries.`, `Give either ${lone} or the list.`);
  return lone === NONE ? [] : entries;
}

/** A comma between braces belongs to a glob. */
export function splitAtCommas(value: string): string[] {
  return value.split(/,(?![^{]*\})/);
}
