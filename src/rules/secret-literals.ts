import { LOOKUP, MADE_UP } from './secret-shapes.ts';

const NAME =
  /passw(?:or)?d|pass_?phrase|pass|pwd|secret|(?:api|access|secret|private|signing|encryption|auth)[_-]?key|(?:api|auth|access|bearer|refresh|secret|bot)[_-]?token/;
const STAGE = /(?:_?(?:prod(?:uction)?|staging|live|\d))?/;
// A type may stand between: `password: &str =`, `password string =`, `password[] =`.
const ASSIGNS = /["']?\]?(?: {0,9}: {0,9}[\w&'?[\]| ]{1,30}| string|\[\])? {0,40}(?::?=|=>|:) {0,40}/;
// Not one that is joined to more, or formatted.
const QUOTED =
  /[bur@]?(?<quote>["'`])(?<value>(?:(?!\k<quote>)[ -~]){6,200})\k<quote>(?! {0,9}(?:[+%]|\.(?!to|into|encode)))/;
// It ends its line, or is a shell's `NAME=value`.
const BARE =
  /(?:(?<=\w=)(?=\S{6,200}\s)|(?=\S{6,200}[ \t]{0,40}(?:[\r\n\0]|$| #)))(?<bare>[\w!#$%*+?@^~-]{6,200})(?![^\s\0])/;
const ASSIGNMENT = new RegExp(
  `(?<name>${NAME.source})${STAGE.source}${ASSIGNS.source}(?:${QUOTED.source}|${BARE.source})`,
  'gid',
);

const PLACEHOLDER =
  /(?<![a-z])(?:test|demo|todo|insert|enter|foo(?!t)|not.?(?:a|real|set|used))|here$|insecure|replace|default|unset|invalid|wrong|unused|\.\.\.|(.)\1{3}/i;
// Interpolation, a format, a pattern, a call, a list, a selector, a path, or an address.
const EXPRESSION =
  /[\\|[\](),]|\$[A-Z_]{3}|%[sdv]|^[.:^~*&-]|^[#@!][a-z_-]+\d?$|^[\w.-]+(?:[:/]+[\w.@-]+)+\/?$|^[\w.]+=.|\w@\w+\.[a-z]{2,}$/;
const TECHNICAL =
  /^(?:argon2|sha\d|md5|pbkdf2|base\d\d|utf-?\d|aes|rsa|[ehpr]s\d{3}|ed25519|x509|oauth|hmac|n?varchar|(?:ctrl|alt|shift|cmd|meta)\+|\d+\+[a-z]+$|u?int\d|v?\d+\.\d)|\.(?:json|txt|ya?ml|pem|key|enc|gpg|html?|php|[jt]sx?|py|svg|png)$|^\w+\.\w+\./i;
const COLOUR = /^#[\da-f]{6,8}$/i;
const FIELD_WORD = /^(?:(?:new|old|current|confirm|user|client|db|id)?(?:pass(?:w(?:or)?d)?|pwd|secret)|key|token)$/;
const COMMON = /^(?:letmein|qwerty\w*|iloveyou|welcome|monkey|dragon|sunshine|abcdef\w*)$/;
const LABEL_WORD =
  /pass|secret|key|token|auth|must|should|please|least|char|letter|field|match|does|empty|short|long|credential|(?:ed|ion|ing|ive|ble|al)\b/;
// What these are given is the name of a stored secret, a server, a stage or a screen.
const NAME_OF_OTHER_THING =
  /(?:(?:existing|tls|ssl|cert|pull)_?secret|(?:proxy|cgi|wsgi|grpc|render|shadow|depth|compute)_?pass|(?:forgot|change|reset|show|hide|edit|update)_?password)$/i;

export interface AssignedLiteral {
  value: string;
  start: number;
  isQuoted: boolean;
  /** Words alone, which outside a program are more often a label or a name. */
  isPlain: boolean;
}

/** Literals assigned to names such as `password` that look like someone's secret, even if they are not random. */
export function assignedLiterals(text: string): AssignedLiteral[] {
  return Array.from(text.matchAll(ASSIGNMENT), ({ groups = {}, indices, index }) => {
    const { name = '', value: quoted, bare = '' } = groups;
    const [value, isQuoted] = [quoted ?? bare, quoted !== undefined];
    const [start = 0] = indices?.groups?.[isQuoted ? 'value' : 'bare'] ?? [];
    const before = text.slice(Math.max(0, index - 40), index);
    // As in `bypass`, and in `isSet ? password : "none"`.
    const endsOtherWord = /^[a-z]+ (?:pass|pwd)$|^[A-Z]+ (?:PASS|PWD)$/.test(`${before.slice(-1)} ${name}`);
    if (endsOtherWord || /\? [\w.]*$/.test(before) || MADE_UP.test(value)) return [];
    if (isQuoted && isGeneratedKey(value)) return { value, start, isQuoted, isPlain: false };
    if (PLACEHOLDER.test(value) || NAME_OF_OTHER_THING.test(before + name)) return [];
    const isPlain = isQuoted && isPassphrase(name, value);
    return isPlain || isChosenSecret(name, value) ? { value, start, isQuoted, isPlain } : [];
  }).flat();
}

/** Random and full of punctuation, as web frameworks make them. */
function isGeneratedKey(value: string): boolean {
  const hasSyntax = /[\s\\/]|a-z|0-9|\{[\w.{]+\}|insecure/.test(value);
  return value.length >= 30 && !hasSyntax && new Set(value.match(/[^\w.,:-]/g)).size >= 4 && /(?:\d\D+){3}/.test(value);
}

/** Such as `supersecret` or `correct-horse-battery-staple`. */
function isPassphrase(name: string, value: string): boolean {
  if (/^(?:(?:my|super|top|very)[_-]?){1,3}secret[\w!-]*$/i.test(value)) return true;
  const isWords =
    /^[a-z]{9,}$|^[a-z]{4,}(?:(?: [a-z]{4,}){3,}|(?:-[a-z]{4,}){2,}(?:-\d\d?)?)$|^(?:[A-Z][a-z]{3,}){3,}$/.test(value);
  return /^pass./i.test(name) && (COMMON.test(value) || (isWords && !LABEL_WORD.test(value.toLowerCase())));
}

/** What a person would pick as a password, rather than as the name of a field, a label or a key in a table. */
function isChosenSecret(name: string, value: string): boolean {
  if (value.includes(' ') || [LOOKUP, EXPRESSION, TECHNICAL, COLOUR].some((pattern) => pattern.test(value)))
    return false;
  if (/^\d+$/.test(value)) return /^pass./i.test(name);
  // Punctuation ends a label too.
  if (/[!#$%&*+=?@^~]/.test(value.replace(/[!?*]$/, ''))) return /[a-z]/i.test(value);
  if (!/\d/.test(value)) return false;
  const words = value.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? [];
  const namesField = words.some((word) => FIELD_WORD.test(word.toLowerCase())) || /[_.-]/.test(value);
  const isNumberedName = namesField && /^[A-Za-z][A-Za-z_.-]*\d$/.test(value);
  const isSeparated = /^[a-z\d]+(?:[_.-][a-z\d]+)+$|^[A-Z\d]+(?:_[A-Z\d]+)+$/.test(value);
  return !isNumberedName && !(isSeparated && !/\d{3}|\d[a-z]+\d/i.test(value));
}
