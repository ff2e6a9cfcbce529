import type { ReportingDescriptor, Result } from 'sarif';
import type { Severity } from '../model/finding.ts';
import type { FindingReport } from '../model/report.ts';
import { plainLine, shorten } from '../model/text.ts';
import { ruleIdOf } from './finding-words.ts';

export const SARIF_LEVELS: Record<Severity, Result.level> = {
  critical: 'error',
  major: 'error',
  minor: 'warning',
  nit: 'note',
};

/** The scores that GitHub shows as critical, high, medium and low. */
const SECURITY_SCORES: Record<Severity, string> = { critical: '9.5', major: '7.5', minor: '5.0', nit: '2.0' };

/** GitHub takes 1,024 characters of a description, and escapes can double its length. */
const LONGEST_DESCRIPTION = 500;

// A title stands over every result of its rule, so it cannot be one result's message. A project's rule has only one.
const TITLES = new Map([
  ['no-console-log', 'Debugging output left in the code'],
  ['todo-fixme', 'A TODO or FIXME comment'],
  ['any-type', 'The type any'],
  ['eval-usage', 'Text run as code'],
  ['hardcoded-secret', 'A secret written into a file'],
  ['large-function', 'A very long function'],
  ['conflict-marker', 'A merge conflict marker'],
  ['focused-test', 'A focused test, which turns the others off'],
]);

/** In a SARIF message a brace starts a placeholder. */
export function withoutPlaceholders(text: string): string {
  return text.replace(/[{}]/g, '$&$&');
}

/** In a plain one, a bracket also starts a link. */
export function messageText(text: string): string {
  const escaped = plainLine(text).replace(/\\+[[\]]?|[[\]]/g, (run) =>
    run.endsWith('\\') ? run : run.replace(/./g, '\\$&'),
  );
  return withoutPlaceholders(escaped);
}

export function describeRule(finding: FindingReport): ReportingDescriptor {
  const { rule, category, severity, claim, fix } = finding;
  const id = ruleIdOf(finding);
  const kind = id.replace(/^review\//, '');
  const [title, description, help] = rule
    ? [
        TITLES.get(rule) ?? claim,
        `The rule ${id} found this on a line that the change adds.`,
        `${fix ?? ''} To waive it for one line, put the comment "lapping-allow ${id}" there.`,
      ]
    : [
        `Review finding: ${kind}`,
        `A model that reviewed the change raised this under "${kind}".`,
        'The message says what is wrong, what came of verifying it and, where there is one, the suggested fix. A model can be mistaken: read the code before you act.',
      ];
  const message = (text: string): { text: string } => ({ text: messageText(shorten(text, LONGEST_DESCRIPTION)) });
  const isSecurity = category.toLowerCase() === 'security';
  return {
    id,
    shortDescription: message(title),
    fullDescription: message(description),
    help: { text: messageText(help) },
    // A model's findings differ in severity, and a score here would stand for them all.
    defaultConfiguration: rule ? { level: SARIF_LEVELS[severity] } : undefined,
    properties: {
      tags: [rule ? 'rule' : 'model', ...(isSecurity ? ['security'] : [])],
      'security-severity': rule && isSecurity ? SECURITY_SCORES[severity] : undefined,
    },
  };
}
