import { NOTHING, type Rule, spotsInCode } from './rule.ts';

const CALL =
  /(?<![\w$#]|[^.]\.)(?:(?:window|globalThis|global|self)\.)?console\s{0,200}\??\.\s{0,200}log(?=\s{0,200}(?:\?\.)?\()/g;

export const noConsoleLog: Rule = {
  severity: 'minor',
  category: 'quality',
  message: 'This line calls console.log.',
  suggestion: "Remove it if it was for debugging, or use the project's logger.",
  async read(file) {
    if (file.dialect !== 'javascript' || !file.text.includes('console') || !file.adds(/\blog\b/)) return NOTHING;
    return { spots: await spotsInCode(file, CALL) };
  },
};
