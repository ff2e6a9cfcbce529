import { isSourcePath, isTestPath } from '../model/path-kinds.ts';
import { isProgramPath } from '../syntax/programs.ts';
import { randomLiterals } from './random-literals.ts';
import { assignedLiterals } from './secret-literals.ts';
import { KEY_SHAPES, MADE_UP } from './secret-shapes.ts';

const KEY_HEADER = /-----BEGIN (?:[A-Z]+ )*PRIVATE KEY(?: BLOCK)?-----(.*)/;
const KEY_BODY = /[A-Za-z0-9+/]{40,}/;

const DOCUMENT = /\.(mdx?|markdown|rst|adoc)$|(^|\/)(docs?|documentation)([_-]\w+)?\//i;
/** Files whose passwords are for show or for a throwaway service, and those that hold words for people. */
const NOT_DEPLOYED = [
  /(^|\/)(?<!(com|org|example)\/)(examples?|samples?|demos?|mocks?|bench(marks?)?|playground)\//i,
  /(^|\/)(?<!java\/)(locales?|i18n|l10n|lang|translations?)\/|\.pot?$/i,
  /\w\.(example|sample|template|dist|stories|mock)(\.\w+)?$/i,
  /^\.(github|circleci|devcontainer|gitlab-ci)/,
];
const DOC_COMMENT = /^\s*(\*|\/\*\*|\/\/[/!]|>>>)/;
const LITERAL = 'a password or key written into the file';

/** What kind of secret a line seems to hold, in words that do not repeat it. */
export function describeSecret(
  path: string,
  { previous, line, next }: { previous: string; line: string; next: string },
  isInDocstring: () => boolean,
): string | undefined {
  const afterHeader = KEY_HEADER.exec(line)?.[1];
  if (afterHeader !== undefined && KEY_BODY.test(`${afterHeader} ${next}`)) return 'a private key';
  const [kind] = KEY_SHAPES.find(([, shape]) => shape.exec(line)?.some((key) => !MADE_UP.test(key))) ?? [];
  // Tests are full of made-up passwords, so there only the shapes of real keys count.
  if (kind || isTestPath(path)) return kind;
  const isProgram = isSourcePath(path) && !path.endsWith('.sh');
  const lead = `${previous.slice(-200)}\n`;
  if (randomLiterals(lead + line, { isProgram }).some(({ start }) => start >= lead.length)) return LITERAL;
  const isCode = isProgramPath(path);
  const isChosen = assignedLiterals(line).some(
    ({ isQuoted, isPlain }) => (isQuoted || !isCode || path.endsWith('.sh')) && (isCode || !isPlain),
  );
  if (!isChosen || [DOCUMENT, ...NOT_DEPLOYED].some((pattern) => pattern.test(path))) return undefined;
  return DOC_COMMENT.test(line) || isInDocstring() ? undefined : LITERAL;
}
