import type { Breach } from '../model/breach.ts';
import { judgeDependencies } from './dependencies.ts';
import type { FixFacts, GateRuling } from './gate.ts';
import { judgeScope, type Scope } from './scope.ts';
import { judgeTests } from './weakened-tests.ts';

/**
 * A builder's work is the change itself, so nothing limits its size, its files, its signatures or its formats.
 * `request` is the owner's own words: a dependency that they name is no surprise to them.
 */
export async function judgeWork({ versions, lines }: FixFacts, scope: Scope, request: string): Promise<GateRuling> {
  const words = new Set(request.toLowerCase().match(/[@\w][\w@./:-]*\w|\w/g));
  const isNamed = ({ reason }: Breach): boolean =>
    words.has(/\bdependency (\S+)/.exec(reason)?.[1]?.toLowerCase() ?? '');
  const breaches = [
    ...(await judgeDependencies(versions)).filter((breach) => !isNamed(breach)),
    ...(await judgeTests(versions)),
    ...judgeScope(lines, new Map(), scope).filter(({ rule }) => rule === 'non-goal'),
  ];
  return { breaches, unchecked: [] };
}
