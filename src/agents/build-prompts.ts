import { isBuildRole, type Role } from '../model/call.ts';
import type { Finding } from '../model/finding.ts';
import { fenced, plainLine } from '../model/text.ts';
import type { Templates } from './templates.ts';

/** What a builder and its reviewer are both told. */
export interface Sitting {
  /** From `.claude/agents`. */
  roleText?: string;
  /** The blocking findings that are still open. */
  findings: Finding[];
  guidance: string[];
  /** For a step of a plan. `blockers` are the owner's own. */
  step?: { planFile: string; reviews: string; blockers: string[]; fixesBug: boolean };
}

export type BuildAssignment =
  | { role: 'plan'; requirement?: string }
  | { role: 'criteria'; requirement: string; topics: string[]; mayAsk: boolean }
  | { role: 'test'; topics: string[] }
  | ({ role: 'build'; checks: string[]; previousReview?: string } & Sitting)
  | ({
      role: 'grade';
      axes: string[];
      builderReport: string;
      /** What lapping has seen for itself. */
      evidence: string;
      dismissed: Finding[];
      commit?: string;
    } & Sitting);

export function isBuildAssignment(assignment: { role: Role }): assignment is BuildAssignment {
  return isBuildRole(assignment.role);
}

/** A project's own role text takes the place of lapping's way of working, and never of its limits or its form of answer. */
export function buildInstructions(templates: Templates, assignment: BuildAssignment): string[] {
  const { role } = assignment;
  const common = [templates.fill('build-rules'), templates.fill(role)];
  if (role !== 'build' && role !== 'grade') return common;
  const { roleText } = assignment;
  return [
    ...common,
    roleText ? templates.fill('own-role', { text: fenced(roleText, 'markdown') }) : templates.fill(`${role}-craft`),
    templates.fill(`${role}-answer`),
  ];
}

type Quote = (findings: readonly Finding[], name?: string) => string;

export function buildTask(templates: Templates, assignment: BuildAssignment, quote: Quote): string[] {
  const when = (isWanted: unknown, section: string, values?: () => Record<string, string>): string[] =>
    isWanted ? [templates.fill(section, values?.())] : [];
  switch (assignment.role) {
    case 'plan': {
      const { requirement } = assignment;
      return [
        requirement ? templates.fill('plan-task', { goal: fenced(requirement) }) : templates.fill('plan-unaided'),
      ];
    }
    case 'criteria':
      return [
        templates.fill('criteria-task', {
          requirement: fenced(assignment.requirement),
          topics: bullets(assignment.topics),
        }),
        ...when(!assignment.mayAsk, 'no-question'),
      ];
    case 'test':
      return [templates.fill('test-task', { topics: bullets(assignment.topics) })];
    case 'build': {
      const { checks, previousReview, findings } = assignment;
      return [
        ...sittingParts(templates, assignment),
        ...when(checks.length, 'checks-ahead', () => ({ checks: fenced(checks.join('\n')) })),
        ...when(findings.length, 'blocking', () => ({ findings: quote(findings) })),
        previousReview === undefined
          ? templates.fill('build-task')
          : templates.fill('revise-task', { review: fenced(previousReview) }),
      ];
    }
    case 'grade': {
      const { axes, builderReport, evidence, findings, dismissed, commit } = assignment;
      return [
        ...sittingParts(templates, assignment),
        ...when(dismissed.length, 'settled', () => ({ findings: quote(dismissed, 'settled') })),
        ...when(findings.length, 'raised-before', () => ({ findings: quote(findings) })),
        ...when(commit, 'exact-commit', () => ({ commit: commit ?? '' })),
        templates.fill('grade-task', {
          report: fenced(builderReport),
          evidence: fenced(evidence),
          axes: bullets(axes),
        }),
      ];
    }
  }
}

function sittingParts(templates: Templates, { step, guidance }: Sitting): string[] {
  const stepParts = step && [
    templates.fill('plan-step', {
      plan: JSON.stringify(step.planFile),
      reviews: JSON.stringify(step.reviews),
      blockers: step.blockers.length > 0 ? bullets(step.blockers) : '(nothing)',
    }),
    ...(step.fixesBug ? [templates.fill('bug-fix')] : []),
  ];
  const said = guidance.length > 0 ? [templates.fill('guidance', { guidance: fenced(guidance.join('\n\n')) })] : [];
  return [...(stepParts ?? []), ...said];
}

function bullets(items: readonly string[]): string {
  return items.map((item) => `- ${plainLine(item)}`).join('\n');
}

/** What `LAPPING_INPUT` holds for these roles, beyond what it holds for any. */
export function protocolFieldsOf(assignment: BuildAssignment): Record<string, unknown> & { axes?: string[] } {
  switch (assignment.role) {
    case 'plan':
      return { requirement: assignment.requirement };
    case 'criteria':
      return { requirement: assignment.requirement, topics: assignment.topics, mayAsk: assignment.mayAsk };
    case 'test':
      return { topics: assignment.topics };
    case 'build':
      return { previousReview: assignment.previousReview, guidance: assignment.guidance };
    case 'grade': {
      const { axes, builderReport, evidence, commit, guidance } = assignment;
      return { axes, builderReport, evidence, commit, guidance };
    }
  }
}
