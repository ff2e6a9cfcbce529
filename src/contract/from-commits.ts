import { type Contract, contractForGoal } from '../model/contract.ts';
import { shorten, unique } from '../model/text.ts';
import { readContract } from './parse.ts';
import { withoutPowers } from './terms.ts';

const MAX_SUBJECTS = 20;
const MAX_DETAIL = 1500;

const FILLER =
  /^(wip|tmp|temp|fix(e[sd]|up)?|updat(e[sd]?|ing)|change[sd]?|edits?|tweaks?|stuff|things?|misc|more|some|minor|small|work|progress|in|save|checkpoint|commit|initial|init|first|test(s|ing)?|clean(up)?|up|oops|again|final|done|todo|code|files?|it|the|a|asdf|foo|bar|x+|\d+)$/i;

export interface CommitText {
  subject: string;
  body: string;
  parents: readonly string[];
}

/** "wip", "fix stuff" and "Update app.js" say nothing about a purpose. */
export function tellsPurpose(subject: string): boolean {
  if (/^(fixup|squash|amend)! |^(update|create|edit|change)d? \S+\.\w+$/i.test(subject)) return false;
  const words = subject.replace(/^\w+(\([^)]*\))?!?: /, '').match(/[\p{L}\p{N}]+/gu) ?? [];
  const telling = words.filter((word) => !FILLER.test(word));
  return telling.length > 0 && (words.length > 1 || telling.join('').length > 8);
}

/** `commits` is newest first. */
export function contractFromCommits(commits: readonly CommitText[]): Contract | undefined {
  const telling = commits.filter(({ subject, parents }) => parents.length < 2 && tellsPurpose(subject)).reverse();
  const [first] = telling;
  if (!first) return undefined;
  const subjects = unique(telling.map(({ subject }) => subject));
  if (subjects.length > 1) {
    const more = subjects.length > MAX_SUBJECTS ? [`and ${subjects.length - MAX_SUBJECTS} more commits`] : [];
    return contractForGoal([...subjects.slice(0, MAX_SUBJECTS), ...more].join('; '));
  }
  const reasons = first.body.replace(/^[\w-]+-(by|id): .*$/gim, '').trim();
  return contractForGoal(`${first.subject}\n\n${shorten(reasons, MAX_DETAIL)}`);
}

/** The issue that the commits close or refer to, else the one that the branch is named for. */
export function linkedIssue(commits: readonly CommitText[], branch: string | null): string | undefined {
  const messages = commits.map(({ subject, body }) => `${subject}\n${body}`).join('\n');
  return (
    /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|refs?|implements?|issue):? +#(\d+)\b/i.exec(messages)?.[1] ??
    /#(\d+)\b/.exec(messages)?.[1] ??
    /(?:^|\/)(?:issue-|gh-)?(\d+)-[a-z]/i.exec(branch ?? '')?.[1]
  );
}

export function contractFromIssue(issue: { title: string; body: string }, fromCommits: Contract | undefined): Contract {
  const written = readContract(`## Goal\n${issue.title.replace(/^\W+/, '') || 'The linked issue'}.\n${issue.body}`);
  const detail = shorten(written.goal.split('\n').slice(1).join('\n').trim(), MAX_DETAIL);
  const goal = [issue.title, fromCommits && `The commits: ${fromCommits.goal}`, detail].filter(Boolean).join('\n\n');
  return withoutPowers({ ...written, goal });
}
