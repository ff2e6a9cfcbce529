import { VENDORS } from '../../../agents/registry.ts';
import type { FileOutcome } from '../../../config/project-file.ts';
import type { SkillOutcome } from '../../../config/skill.ts';
import type { HookOutcome } from '../../../model/hooks.ts';
import { SETTINGS_FILE } from '../../../model/path-kinds.ts';
import { EXIT_CODES, REPORT_VERSION } from '../../../model/report.ts';
import { plainLine, unique } from '../../../model/text.ts';
import { findProgram } from '../../../process/environment.ts';
import type { Paint } from '../../../report/paint.ts';
import type { Format } from '../../formats.ts';
import { printListing } from '../../listing.ts';
import { describeFiles, describeTools, NOT_TRUSTED } from '../describe.ts';
import { layOut } from '../outcome.ts';
import { availableAgents, type Tools } from '../survey.ts';

interface SetUp {
  found: Tools & { lintCommand: string | null };
  /** The checks that a run here would use. */
  checks: string[];
  files: FileOutcome[];
  trusted: boolean;
  skill: SkillOutcome[];
  hooks: HookOutcome[];
}

export function printSetUp(format: Format, wasAsked: boolean, setUp: SetUp): void {
  const isIncomplete = [...setUp.skill, ...setUp.hooks].some(({ status }) => status === 'manual');
  const [warnings, next] = [listWarnings(setUp), listNextSteps(setUp)];
  const json = {
    formatVersion: REPORT_VERSION,
    status: isIncomplete ? 'incomplete' : 'done',
    ...setUp,
    warnings,
    next,
  };
  printListing(format, json, (paint) => {
    const done = [
      ...describeFiles(setUp.files),
      ...setUp.skill.flatMap(({ path, status }) =>
        status === 'kept' || status === 'manual' ? [] : describeFiles([{ path: `${path}/`, status }]),
      ),
      ...setUp.hooks.flatMap((hook) => describeHook(hook, paint)),
    ];
    return layOut(wasAsked ? undefined : [describeFound(setUp.found, paint)], { done, warnings, next }, paint);
  });
  if (isIncomplete) process.exitCode = EXIT_CODES.incomplete;
}

export function describeFound(found: SetUp['found'], paint: Paint): string[] {
  return describeTools(found, [['lint command', found.lintCommand ?? 'none']], paint);
}

function describeHook(
  { hook, manager, path, status, reason, lines = [], removal }: HookOutcome,
  paint: Paint,
): string[] {
  if (status === 'unchanged') return [plainLine(`The ${hook} hook is already in ${path}.`)];
  if (status === 'added') return [plainLine(`Added the ${hook} hook to ${path}. To remove it, ${removal}.`)];
  const where = manager === 'git' || manager === 'husky' ? `Have ${path} run this first` : `Work this into ${path}`;
  // The lines are not indented, since the end of a here-document cannot be.
  return [paint('yellow', plainLine(`The ${hook} hook was not added. ${reason} ${where}:`)), '', ...lines, ''];
}

function listWarnings({ found, checks, skill, hooks }: SetUp): string[] {
  const programs = VENDORS.map(({ program }) => program).join(', ');
  const detected = checks.filter((check) => check === found.testCommand || check === found.lintCommand);
  const missing = unique(detected.flatMap((check) => /^[\w-]+/.exec(check)?.[0] ?? [])).filter(
    (name) => !findProgram(name),
  );
  return [
    ...skill.flatMap(({ reason }) => reason ?? []),
    ...hooks.flatMap(({ warning }) => warning ?? []),
    ...(hooks.some((hook) => !willFindLapping(hook))
      ? [
          'lapping is not installed on PATH, so the hooks will only say so. Install lapping globally, as its docs/install.md shows.',
        ]
      : []),
    ...(availableAgents(found).length > 0
      ? []
      : [`None of ${programs} is on PATH. Until one is, only \`lapping --stages rules\` can pass.`]),
    ...missing.map((name) => `${name} is not on PATH, so its check will fail with and without a fix.`),
    ...(checks.length > 0 ? [] : [`No check will run. Add "checks" to ${SETTINGS_FILE} once the project has tests.`]),
  ];
}

/** `npx` and npm's scripts put a folder on PATH that a hook does not get, unless husky starts it. */
function willFindLapping({ manager }: HookOutcome): boolean {
  const program = findProgram('lapping');
  if (program === undefined || program.includes('/_npx/')) return false;
  return manager === 'husky' || !program.includes('/node_modules/.bin/');
}

function listNextSteps({ files, skill, hooks, trusted }: SetUp): string[] {
  const written = [
    ...[...files, ...skill]
      .filter(({ status }) => status === 'created' || status === 'updated')
      .map(({ path }) => path),
    ...hooks.flatMap((hook) => hook.files),
  ];
  return [
    ...unique(hooks.flatMap(({ activation }) => activation ?? [])).map(
      (command) => `Run \`${command}\`, or git will not start the hook.`,
    ),
    ...(trusted ? [] : [NOT_TRUSTED]),
    `Run \`lapping${trusted ? '' : ' --trust'}\` to review and commit what you are working on.`,
    ...(written.length > 0 ? [`Not committed yet: ${unique(written).join(', ')}.`] : []),
  ];
}
