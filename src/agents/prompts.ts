import type { Part } from '../diff/parts.ts';
import type { Role } from '../model/call.ts';
import { outputForAgents } from '../model/check.ts';
import { type Claim, claimOf, type Finding, type Lens, outcomeOf } from '../model/finding.ts';
import { fenced, plainLine, sha256 } from '../model/text.ts';
import type { Prompt } from './agent.ts';
import { type BuildAssignment, buildInstructions, buildTask, isBuildAssignment } from './build-prompts.ts';
import type { Briefing } from './materials.ts';
import type { Templates } from './templates.ts';

const MAX_LISTED_FILES = 200;
const MAX_QUOTED_CHARACTERS = 100_000;

export interface NumberedPart extends Part {
  number: number;
  of: number;
}

export interface ReviewAssignment {
  role: 'review';
  settled: Finding[];
  fixed: Finding[];
  /** Open or deferred, on lines that have changed since. The reviewer is not told of them, and may raise them again. */
  displaced: Finding[];
  lastSeenTree?: string;
  /** Set when it saw that tree in an earlier run: what stood against the change then, and has not been settled since. */
  earlier?: Claim[];
  lens?: Lens;
  part?: NumberedPart;
}

/** What one call is about, beyond the change itself. */
export type Assignment =
  | ReviewAssignment
  | BuildAssignment
  | { role: 'verify' | 'refine' | 'fix'; findings: Finding[] }
  | { role: 'contract' }
  | { role: 'message'; subjects: string[]; paths: readonly string[] };

export interface PromptOptions {
  /** The reviewer still has its earlier rounds in its conversation. */
  isResumed: boolean;
  /** What was wrong with the last answer. */
  complaint?: string;
}

/** What changes least comes first, so that vendors' prompt caches hit. The diff is named, never included. */
export function buildPrompt(
  templates: Templates,
  assignment: Assignment,
  briefing: Briefing,
  options: PromptOptions,
): Prompt {
  const role: Role = assignment.role;
  const parts = [
    ...(options.isResumed ? [] : projectRules(templates, briefing)),
    ...(briefing.contract === undefined
      ? []
      : [templates.fill('scope', { contract: fenced(briefing.contract, 'markdown') })]),
    describeChange(templates, briefing),
    ...assignmentParts(templates, assignment, briefing),
    ...(options.complaint ? [templates.fill('retry', { complaint: plainLine(options.complaint) })] : []),
  ];
  const lens = assignment.role === 'review' && assignment.lens ? [`${assignment.lens}-finder`] : [];
  const instructions = isBuildAssignment(assignment)
    ? buildInstructions(templates, assignment)
    : ['ground-rules', role, ...lens].map((section) => templates.fill(section));
  return { instructions: instructions.join('\n\n'), task: parts.join('\n\n') };
}

function projectRules(templates: Templates, { rules, otherRuleFiles }: Briefing): string[] {
  const quoted = rules.map(({ path, text }) => `${JSON.stringify(path)}:\n${fenced(text, 'markdown')}`);
  return [
    ...(rules.length > 0 ? [templates.fill('project-rules', { rules: quoted.join('\n\n') })] : []),
    ...(otherRuleFiles.length > 0 ? [templates.fill('more-rules', { files: listFiles(otherRuleFiles) })] : []),
  ];
}

function listFiles(files: readonly string[]): string {
  const rest = files.length - MAX_LISTED_FILES;
  const lines = files.slice(0, MAX_LISTED_FILES).map((file) => `- ${JSON.stringify(file)}`);
  return [...lines, ...(rest > 0 ? [`- and ${rest} more`] : [])].join('\n');
}

function describeChange(templates: Templates, briefing: Briefing): string {
  return templates.fill('change', {
    range: plainLine(briefing.range),
    copy: briefing.copy,
    diff: briefing.diffPath,
    diffLines: String(briefing.diffLines),
    materials: briefing.directory,
    files: listFiles(briefing.files),
    notShown: briefing.notShown.length > 0 ? listFiles(briefing.notShown) : '(none)',
  });
}

function assignmentParts(templates: Templates, assignment: Assignment, briefing: Briefing): string[] {
  const quoteJson = (findings: readonly object[], name: string): string => {
    const json = JSON.stringify(findings, null, 1);
    if (json.length <= MAX_QUOTED_CHARACTERS) return fenced(json, 'json');
    const file = briefing.attach(`${name}-${sha256(json).slice(0, 8)}.json`, `${json}\n`);
    return templates.fill('many-findings', { count: String(findings.length), file });
  };
  const quote = (findings: readonly Finding[], name = 'findings'): string => quoteJson(findings.map(forAgent), name);
  if (isBuildAssignment(assignment)) return buildTask(templates, assignment, quote);
  switch (assignment.role) {
    case 'review':
      return [
        ...(assignment.part
          ? [templates.fill('part', { number: String(assignment.part.number), parts: String(assignment.part.of) })]
          : []),
        ...(assignment.settled.length > 0
          ? [templates.fill('settled', { findings: quote(assignment.settled, 'settled') })]
          : []),
        ...(assignment.fixed.length > 0
          ? [templates.fill('fixed', { findings: quote(assignment.fixed, 'fixed') })]
          : []),
        ...(assignment.earlier?.length
          ? [templates.fill('earlier', { findings: quoteJson(assignment.earlier, 'earlier') })]
          : []),
        briefing.sincePath
          ? templates.fill(assignment.earlier ? 'review-since' : 'review-again', { since: briefing.sincePath })
          : templates.fill('review-task'),
      ];
    case 'verify':
    case 'refine':
      return [templates.fill(`${assignment.role}-task`, { findings: quote(assignment.findings) })];
    case 'fix': {
      const approaches = new Set(assignment.findings.flatMap(({ standing }) => standing.approach ?? []));
      return [
        templates.fill('fix-task', { findings: quote(assignment.findings) }),
        ...[...approaches].map((name) => templates.fill(name)),
        ...(assignment.findings.some(({ standing }) => standing.failedCheck) ? [templates.fill('failed-check')] : []),
      ];
    }
    case 'contract':
      return [templates.fill('contract-task')];
    case 'message':
      return [
        templates.fill('message-task', {
          files: listFiles(assignment.paths),
          subjects: fenced(assignment.subjects.join('\n') || '(no commits yet)'),
        }),
      ];
  }
}

/** A finding as agents see it, in prompts and in `LAPPING_INPUT`. Who raised it is left out, so that it is judged on its merits. */
export function forAgent(finding: Finding): object {
  const { standing } = finding;
  const failed = standing.status === 'confirmed' ? standing.failedCheck : undefined;
  const isWaiting = standing.status === 'new' || standing.status === 'confirmed';
  return {
    ...claimOf(finding),
    outcome: isWaiting ? undefined : outcomeOf(finding),
    reason: standing.status === 'new' ? undefined : standing.reason,
    approach: standing.approach,
    failedCheck: failed && { run: failed.run, output: outputForAgents(failed), isTimeOut: failed.isTimeOut },
  };
}
