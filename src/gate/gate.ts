import type { Breach } from '../model/breach.ts';
import type { Size } from '../model/size.ts';
import type { FixVersions } from '../model/source-tree.ts';
import { judgeDependencies } from './dependencies.ts';
import { judgeFormats } from './formats.ts';
import { judgeRework, type Revision } from './rework.ts';
import { judgeScope, type Scope } from './scope.ts';
import { judgeSignatures } from './signatures.ts';
import { judgeSize } from './size.ts';
import { judgeTests } from './weakened-tests.ts';

/** All that the gate knows about a fix. What the fixer or the verifier said is no part of it. */
export interface FixFacts {
  versions: FixVersions;
  /** Lines changed at each path that the fix counts on: both paths of a rename, and a link's target too. */
  lines: ReadonlyMap<string, number>;
  size: Size;
  /** For each file that earlier fixes edited too: theirs, oldest first, and this one's. */
  revisions: ReadonlyMap<string, { earlier: Revision[]; fix: Revision }>;
}

/** What the fix is held to. */
export interface Bounds {
  scope: Scope;
  /** The project's own patterns for schemas and other formats. */
  guarded: readonly string[];
  original: Size;
  earlierSizes: readonly Size[];
  earlierLines: ReadonlyMap<string, number>;
}

export interface GateRuling {
  /** Empty when the fix fits. The most telling come first. */
  breaches: Breach[];
  /** Source files to which the signature rule did not apply. */
  unchecked: string[];
}

export async function judgeFix(fix: FixFacts, bounds: Bounds): Promise<GateRuling> {
  const { versions, lines, size, revisions } = fix;
  const { scope, guarded, original, earlierSizes, earlierLines } = bounds;
  const touched = new Set([...scope.changedPaths, ...scope.widenedBy]);
  const signatures = await judgeSignatures(versions);
  const breaches = [
    ...(await judgeDependencies(versions)),
    ...(await judgeTests(versions)),
    ...judgeFormats([...lines.keys()], { touched, guarded }),
    ...judgeScope(lines, earlierLines, scope),
    ...[...revisions].flatMap(([path, { earlier, fix: revision }]) => judgeRework(path, earlier, revision)),
    ...judgeSize(size, earlierSizes, original),
    ...signatures.breaches,
  ];
  return { breaches, unchecked: signatures.unchecked };
}
