import { isSourcePath, isTestPath } from '../model/path-kinds.ts';
import { isProgramPath } from '../syntax/programs.ts';
import { assignedLiterals } from './secret-literals.ts';
import { KEY_SHAPES, looksRandom, MADE_UP, SECRET_NAME } from './secret-shapes.ts';

const KEY_HEADER = /-----BEGIN (?:[A-Z]+ )*PRIVATE KEY(?: BLOCK)?-----(.*)/;
const KEY_BODY = /[A-Za-z0-9+/]{40,}/;

const QUOTED = new RegExp(`${SECRET_NAME}\\s*(?::\\s*\\w+\\s*)?(?::?=|=>|:)\\s*["'\`]([^"'\`\\s]{12,200})["'\`]`, 'i');
const UNQUOTED = new RegExp(`${SECRET_NAME}(?: ?= ?|: +)([\\w+/=@!-]{12,200})(?:\\s|$)`, 'i');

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

/** Such as `required|min:8` or `auth.errors.e401`. */
function isListOfWords(value: string): boolean {
  const parts = value.split(/[|,:./_]/);
  return parts.length >= 3 && parts.every((part) => /^(?:[a-z]+|[A-Z]+|[a-z]?\d{1,4})$/.test(part));
}

/** What kind of secret a line seems to hold, in words that do not repeat it. */
export function describeSecret(
  path: string,
  line: string,
  nextLine: string,
  isInDocstring: () => boolean,
): string | undefined {
  const afterHeader = KEY_HEADER.exec(line)?.[1];
  if (afterHeader !== undefined && KEY_BODY.test(`${afterHeader} ${nextLine}`)) return 'a private key';
  const [kind] = KEY_SHAPES.find(([, shape]) => shape.exec(line)?.some((key) => !MADE_UP.test(key))) ?? [];
  // Tests are full of made-up passwords, so there only the shapes of real keys count.
  if (kind || isTestPath(path)) return kind;
  // In a programming language an unquoted value is a variable.
  const takesUnquoted = !isSourcePath(path) || path.endsWith('.sh');
  const value = QUOTED.exec(line)?.[1] ?? (takesUnquoted ? UNQUOTED.exec(line)?.[1] : undefined);
  if (value && looksRandom(value) && !isListOfWords(value) && !value.endsWith('...')) return LITERAL;
  const isCode = isProgramPath(path);
  const isChosen = assignedLiterals(line).some(
    ({ isQuoted, isPlain }) => (isQuoted || !isCode || path.endsWith('.sh')) && (isCode || !isPlain),
  );
  if (!isChosen || [DOCUMENT, ...NOT_DEPLOYED].some((pattern) => pattern.test(path))) return undefined;
  return DOC_COMMENT.test(line) || isInDocstring() ? undefined : LITERAL;
}
