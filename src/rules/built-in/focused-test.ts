import { isTestPath } from '../../model/path-kinds.ts';
import type { Dialect } from '../../syntax/non-code.ts';
import { NOTHING, type Rule, spotsInCode } from './rule.ts';

const ONLY =
  /(?<![\w$.])(?:(?:Deno|QUnit|t|tap)\.)?(?:describe|it|test|suite|context|specify|bench|module|[Ss]cenario|[Ff]eature)(?:\s{0,80}\.\w{1,20}){0,3}\s{0,80}\.only(?=\s{0,80}[(`~]|\.(?:each|for|concurrent|sequential|failing|fails|serial|todo)\b)/g;

/** Names that other code uses too, so they count only in a test, as a statement, with a title. */
const IN_TESTS: Partial<Record<Dialect, RegExp>> = {
  javascript:
    /(?<=^[ \t]{0,80}|[{;] ?)f(?:it|describe|test|context)(?=\s{0,80}\(\s{0,80}(?:~|[\w.]{1,80},\s{0,80}(?:async|function|\(\)))|\.each\b)|(?<=\b(?:it|test|describe|suite)\(~{1,300}, ?\{ ?)only(?=: ?true)/gm,
  ruby: /^[ \t]{0,80}(?:(?:RSpec\.)?f(?:it|describe|context|specify|example|scenario)(?= ?[({~]| (?:do|[A-Z]))|(?:RSpec\.)?(?:it|describe|context|specify|scenario)\b.{0,300}, (?::focus\b|focus: true))/gm,
  go: /(?<=^[ \t]{0,80}|= )(?:ginkgo\.)?F(?:It|Describe|Context|When|Specify|Entry|DescribeTable)(?=\(\s{0,80}~)/gm,
  python: /^[ \t]{0,80}@pytest\.mark\.only\b/gm,
};

export const focusedTest: Rule = {
  severity: 'major',
  category: 'bug',
  message: 'This line focuses a test, so the other tests are skipped.',
  suggestion: 'Remove the focus, and pick tests on the command line instead.',
  async read(file) {
    if (!file.dialect || !file.adds(/\bonly|focus|\bf(it|desc|test|context|spec|example|scenario|when|entry)/i))
      return NOTHING;
    const isTest =
      isTestPath(file.path) || (file.dialect === 'javascript' && /\bfdescribe\(|\bexpect\(/.test(file.text));
    const inTests = isTest ? IN_TESTS[file.dialect] : undefined;
    return {
      spots: [
        ...(file.dialect === 'javascript'
          ? await spotsInCode(file, ONLY, ([call]) => isTest || /describe|\bit\b|test/.test(call))
          : []),
        ...(inTests ? await spotsInCode(file, inTests) : []),
      ],
    };
  },
};
