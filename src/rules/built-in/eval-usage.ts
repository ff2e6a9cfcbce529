import type { Dialect } from '../../syntax/non-code.ts';
import { pythonScopesBinding } from '../../syntax/python/bound-name.ts';
import { NOTHING, type Rule, spotsInCode } from './rule.ts';

const REACH = 2000;

interface Language {
  call: RegExp;
  /** Tells the language's own function from others of its name. */
  judge(code: string): (match: RegExpExecArray) => boolean;
}

/** The end of the code before a match, across blank lines and comments. */
function before({ input, index }: RegExpExecArray): string {
  return input
    .slice(Math.max(0, index - REACH), index)
    .trimEnd()
    .slice(-40);
}

/** What follows the brackets that open after a match. */
function afterArguments({ input, index }: RegExpExecArray): string {
  let depth = 0;
  for (let at = index; at < Math.min(input.length, index + REACH); at++) {
    if (input[at] === '(') depth++;
    else if (input[at] === ')' && --depth === 0) return input.slice(at + 1, at + 200);
  }
  return '';
}

function isQualified([name]: RegExpExecArray): boolean {
  return name !== 'eval';
}

function isJavaScriptDefinition(match: RegExpExecArray): boolean {
  const preceding = before(match);
  if (/\b(?:function\s*\*?|async\s*\*?|static|get|set|public|private|protected|abstract|override)$/.test(preceding))
    return true;
  // A parameter with a type, as in an interface.
  if (/^eval\s*\(\s*(?:\.\.\.)?[\w$]+\??\s*:/.test(match.input.slice(match.index, match.index + 200))) return true;
  const startsMember = /(?:^|[{},;*\w\])>~])$/.test(preceding) && !/\b(?:case|await|typeof|extends)$/.test(preceding);
  return startsMember && /^(?:\s*\{|:)/.test(afterArguments(match));
}

const JAVASCRIPT_BINDING =
  /\b(?:function\s{0,9}\*?\s{0,9}|(?:const|let|var|import|as)\s{1,9})eval(?![\w$])(?!\s{0,9}=\s{0,9}(?:window|globalThis|global)\.eval)|\b(?:import|const|let|var)\s{1,9}(?:\w{1,80},\s{0,9})?\{[^{}]{0,500}(?<![\w$])eval\s{0,9}[,}]|\bfunction\b[\w$ ]{0,80}\((?:[\w$\s]{1,80},){0,9}\s{0,9}eval\s{0,9}[,):]|(?<![\w$.])eval(?:,[\w$, ]{1,80})?\)? ?=>/;

const LANGUAGES: Partial<Record<Dialect, Language>> = {
  javascript: {
    call: /(?<![\p{ID_Continue}$#])(?:(?:window|globalThis|global)\??\.)?eval(?=\s{0,200}(?:\?\.|!)?\()|\(\s{0,9}[01],\s{0,9}eval(?=\s{0,9}\)\s{0,9}\()/gu,
    judge(code) {
      const isBound = JAVASCRIPT_BINDING.test(code);
      return (match) => {
        if (match[0].startsWith('(')) return !isBound;
        if (/(?<!\.\.)\.$/.test(before(match))) return false;
        return isQualified(match) || !(isBound || isJavaScriptDefinition(match));
      };
    },
  },
  python: {
    // The built-in needs an argument.
    call: /(?<![\p{ID_Continue}])(?:(?:builtins|__builtins__)\.)?eval(?=[ \t]{0,80}\((?!\s{0,80}\)))/gu,
    judge(code) {
      const isBoundAt = pythonScopesBinding(code, 'eval');
      return (match) =>
        !/(?:(?<!\.\.|\b\d+)\.[\s\\]*|\b(?:def|class))$/.test(before(match)) &&
        (isQualified(match) || !isBoundAt(match.index));
    },
  },
  ruby: {
    call: /(?<![\w@$:])(?:Kernel(?:\.|::))?eval(?=\((?!\))| [~@$]| (?!(?:if|unless|do|and|or|then|end|in)\b)\w)/g,
    judge(code) {
      const isBound = /\b(?:def (?:self\.)?|alias(?:_method)? :?)eval(?![\w?!=])/.test(code);
      return (match) => !/(?:\.|\bdef|\balias)$/.test(before(match)) && (isQualified(match) || !isBound);
    },
  },
  php: {
    call: /(?<![\w$])eval(?=\s{0,200}\()/g,
    judge: () => (match) => !/(?:->|::|\bfunction\s*&?|\bnew)$/.test(before(match)),
  },
};

export const evalUsage: Rule = {
  severity: 'critical',
  category: 'security',
  message: 'This line calls eval, which runs text as code.',
  suggestion: 'Parse the data instead (as JSON, or as a literal), or look the action up in a table of allowed ones.',
  async read(file) {
    const language = file.dialect && LANGUAGES[file.dialect];
    if (!language || !file.adds(/\beval\b/)) return NOTHING;
    return { spots: await spotsInCode(file, language.call, language.judge(await file.code())) };
  },
};
