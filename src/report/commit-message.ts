import { posix } from 'node:path';
import type { Finding } from '../model/finding.ts';
import { listSome, plainLine, plainText, shorten, unique } from '../model/text.ts';
import { defuseBody, defuseSubject } from './defuse.ts';

const SUBJECT_LIMIT = 72;
const MAX_LISTED_FINDINGS = 30;

const CONVENTIONAL = /^(feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(\([^)]*\))?!?: /;
const TICKET = /^\[?([A-Z][A-Z0-9]+-\d+)\]?:? /;
const AREA = /^[\w./-]+: /;
const BRACKETED_AREA = /^\[[^\]]+\] /;
const EMOJI = /^(:\w+:|\p{Extended_Pictographic}\uFE0F?) /u;

export interface MessageContext {
  /** The repository's recent subjects. */
  subjects: readonly string[];
  branch: string | null;
  paths: readonly string[];
}

/** A message in the repository's own style. The draft stays text: it can neither forge a trailer nor steer CI. */
export function composeMessage(draft: { subject: string; body?: string }, context: MessageContext): string {
  const subject = styleSubject(defuseSubject(plainLine(draft.subject.split('\n')[0] ?? '')), context);
  const body = defuseBody(plainText(draft.body ?? '').trim());
  return body ? `${subject}\n\n${body}` : subject;
}

export function composeFixMessage(findings: readonly Finding[], context: MessageContext): string {
  const [only] = findings;
  if (!only) return composeMessage({ subject: describeFiles(context.paths) }, context);
  const files = listSome(unique(findings.map(({ file }) => posix.basename(file))), 2);
  const claim = only.claim.replace(/^[A-Z](?=[a-z ])/, (letter) => letter.toLowerCase());
  const named = `Fix ${files}: ${claim}`;
  const counted = findings.length === 1 ? 'a defect' : `${findings.length} defects`;
  // A claim that has to be cut short makes a poor subject; the body has it whole.
  const subject = findings.length === 1 && named.length <= SUBJECT_LIMIT ? named : `Fix ${counted} in ${files}`;
  return composeMessage({ subject: plainLine(subject), body: listFindings(findings) }, context);
}

/** For fixes that were committed before a final check showed them to be bad. No commit is ever rewritten. */
export function composeWithdrawalMessage(
  withdrawn: readonly { findings: Finding[]; check?: string }[],
  context: MessageContext,
): string {
  const body = withdrawn.map(
    ({ findings, check }) =>
      `${check === undefined ? 'What built on it goes too:' : `The check \`${plainLine(check)}\` fails with`} the fix for:\n${listFindings(findings)}`,
  );
  const subject = `Revert ${withdrawn.filter(({ check }) => check).length <= 1 ? 'a fix that breaks' : 'fixes that break'} a check`;
  return `${composeMessage({ subject, body: body.join('\n\n') }, context)}\n`;
}

function listFindings(findings: readonly Finding[]): string {
  return findings
    .slice(0, MAX_LISTED_FINDINGS)
    .map(({ file, line, claim }) => wrap(`- ${plainLine(`${file}:${line}: ${shorten(claim, 400)}`)}`))
    .join('\n');
}

export function describeFiles(paths: readonly string[]): string {
  return `Update ${listSome(unique(paths.map((path) => posix.basename(path))), 2)}`;
}

function wrap(item: string): string {
  return item.replace(/(.{1,70})(?: +|$)/g, '$1\n  ').trimEnd();
}

function styleSubject(draft: string, context: MessageContext): string {
  const isUsual = (pattern: RegExp, subjects = context.subjects): boolean =>
    subjects.length > 0 && subjects.filter((subject) => pattern.test(subject)).length * 2 >= subjects.length;
  const form = [CONVENTIONAL, TICKET, AREA, BRACKETED_AREA, EMOJI].find((pattern) => isUsual(pattern));
  const written = form?.exec(draft)?.[0];
  const prefix = written ?? (form ? prefixFor(form, draft, context) : '');

  let text = draft.slice(written?.length ?? 0).replace(/\.$/, '');
  if (prefix === 'fix: ' && !written)
    text = text.replace(/^fix (a |\d+ )(?=defect)/i, 'correct $1').replace(/^fix (\S+: )?/i, '');
  const descriptions = context.subjects
    .map((subject) => (form ? subject.replace(form, '') : subject))
    .filter((text) => /^[a-z]/i.test(text));
  // Only a plain word changes case; `parseURL` and `HTTP` are names.
  if (descriptions.length > 0 && /^[A-Za-z][a-z]*( |$)/.test(text)) {
    text =
      (isUsual(/^[A-Z]/, descriptions) ? text.charAt(0).toUpperCase() : text.charAt(0).toLowerCase()) + text.slice(1);
  }
  const stop = isUsual(/[^.]\.$/) ? '.' : '';
  return shorten(`${prefix}${text}${stop}`, SUBJECT_LIMIT + prefix.length);
}

function prefixFor(form: RegExp, draft: string, { subjects, branch, paths }: MessageContext): string {
  const isFix = /^(fix|correct|prevent|repair|stop|avoid)/i.test(draft);
  const example = form.exec(subjects.find((subject) => form.test(subject)) ?? '')?.[0] ?? '';
  switch (form) {
    case CONVENTIONAL:
      return `${isFix ? 'fix' : conventionalType(draft, paths)}: `;
    case TICKET: {
      // A ticket is never made up: it comes from the branch's name or not at all.
      const project = /[A-Z][A-Z0-9]+-/.exec(example)?.[0];
      const ticket = new RegExp(`${project}\\d+`, 'i').exec(branch ?? '')?.[0].toUpperCase();
      return ticket ? example.replace(/[A-Z][A-Z0-9]+-\d+/, ticket) : '';
    }
    case EMOJI:
      return `${(example.startsWith(':') ? [':sparkles:', ':bug:'] : ['✨', '🐛'])[Number(isFix)]} `;
    default:
      return form === AREA ? `${areaOf(paths)}: ` : `[${areaOf(paths)}] `;
  }
}

function conventionalType(draft: string, paths: readonly string[]): string {
  if (paths.every((path) => /\.(mdx?|rst|adoc)$/.test(path))) return 'docs';
  if (/^revert/i.test(draft)) return 'revert';
  if (/^(refactor|rename|move|extract|simplify)/i.test(draft)) return 'refactor';
  return /^(update|bump|remove|clean)/i.test(draft) ? 'chore' : 'feat';
}

/** The first meaningful folder of the first path, or else its name. */
function areaOf(paths: readonly string[]): string {
  const parts = (paths[0] ?? 'all')
    .split('/')
    .filter((part) => !['src', 'lib', 'packages', 'pkg', 'internal'].includes(part));
  return plainLine(posix.parse(parts[0] ?? 'all').name);
}
