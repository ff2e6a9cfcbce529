import { errorsIn } from '../../syntax/nodes.ts';
import { NOTHING, type Rule, spotsInCode } from './rule.ts';

const TYPESCRIPT = /\.[cm]?tsx?$/;
const TYPESCRIPT_BLOCK = /<script\s[^<>]{0,200}lang=["']?tsx?\b/;
// Without a tree: after what only a type follows, or among type arguments, and not as a key, a call or an object.
const IN_TYPE_POSITION =
  /(?:(?:[:<]|(?<!\|)\||(?<!&)&|=>|\b(?:as|extends|keyof|satisfies|readonly)|\btype \w{1,80} =)\s{0,80}any|(?<![\w$.])any(?=\[\]|>)|<[\w$.[\] ,]{1,80}, ?any)(?![\w$]|\s?[(.]|\??:)/g;

export const anyType: Rule = {
  severity: 'minor',
  category: 'quality',
  message: 'This line uses the type `any`, which turns type checking off.',
  suggestion: 'Name the real type, or use `unknown` and narrow it.',
  async read(file) {
    if (file.dialect !== 'javascript' || !file.adds(/\bany\b/)) return NOTHING;
    const isComponent = /\.(vue|svelte)$/.test(file.path) && TYPESCRIPT_BLOCK.test(file.text);
    if (!TYPESCRIPT.test(file.path) && !isComponent) return NOTHING;
    const root = await file.tree();
    if (!root || errorsIn(root).length > 0) return { spots: await spotsInCode(file, IN_TYPE_POSITION) };
    const lines = root
      .findAll({ rule: { kind: 'predefined_type', regex: '^any$' } })
      .map((node) => node.range().start.line + 1);
    return { spots: lines.filter((line) => file.isAdded(line)).map((line) => ({ line })) };
  },
};
