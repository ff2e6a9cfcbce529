import { passageAt } from '../../syntax/non-code.ts';
import { NOTHING, type Rule, type Spot } from './rule.ts';

// Not `context.TODO()`, `TODO.md` or a quoted word. In lower case it must open its comment, or be a tag.
const NOTE =
  /(?<![\w.`'"$-]|\w\/)(?:TODO|FIXME)(?![\w`'"-]|\.\w)|(?<=(?:\/\/|[#*]|--) {0,9})(?:[Tt]odo|[Ff]ixme)(?= ?[:(]|$)|@(?:todo|fixme)\b/g;
const COMMENT_OPENER = /(?:^|\s)(?:#|\/\/|\/\*|--(?![a-z])|;|%|\{[#{]|\(\*)|<!--|^\s*(?:\*|\.\.|rem)\s/i;
const HAS_NO_COMMENTS = /\.(map|jsonl|csv|tsv)$/i;
const PROSE = /\.(mdx?|markdown|rst|adoc|txt)$/i;
const OPENS_LINE = /^[\s>*_.-]*(?:<!--\s*)?$|<!--\s*$/;

/** A note, not a sentence about notes: `see the TODO below`, `a TODO list`. */
function isNote(before: string, after: string): boolean {
  return (
    /^ ?[:(]/.test(after) ||
    !(/\b(?:an?|the|any|no|or|and|of) $/i.test(before) || /^ (?:list|comment|item|app|note)s?\b/.test(after))
  );
}

export const todoFixme: Rule = {
  severity: 'nit',
  category: 'quality',
  message: 'This line leaves a TODO or FIXME note.',
  suggestion: 'Do it now, or move it to the issue tracker.',
  async read(file) {
    if (HAS_NO_COMMENTS.test(file.path) || !file.adds(/todo|fixme/i)) return NOTHING;
    const spots: Spot[] = [];
    for (const line of file.added) {
      const text = file.line(line);
      for (const { 0: word, index } of text.matchAll(NOTE)) {
        const before = text.slice(Math.max(0, index - 200), index);
        const after = text.slice(index + word.length, index + word.length + 12);
        if (!isNote(before, after)) continue;
        const kind = file.dialect && passageAt(await file.passages(), file.startOf(line) + index)?.kind;
        const opensDocstringLine = file.dialect === 'python' && kind === 'text' && /^\s*("""|''')?$/.test(before);
        const isInComment = PROSE.test(file.path)
          ? OPENS_LINE.test(before)
          : COMMENT_OPENER.test(before.replace(/"[^"]*("|$)/g, ''));
        if (file.dialect ? kind !== 'comment' && !opensDocstringLine : !isInComment) continue;
        spots.push({ line });
        break;
      }
    }
    return { spots };
  },
};
