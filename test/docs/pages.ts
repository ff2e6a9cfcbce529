import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { marked } from 'marked';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const markdownIn = (folder, recursive = true) =>
  readdirSync(join(ROOT, folder), { recursive, encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name));

/** Every page of the manual and the skill, with all its Markdown tokens, the nested ones too. */
export const PAGES = [...markdownIn('.', false), ...markdownIn('docs'), ...markdownIn('skills')].map((path) => {
  const text = readFileSync(join(ROOT, path), 'utf8');
  const tokens = [];
  marked.walkTokens(marked.lexer(text), (token) => void tokens.push(token));
  return { path, text, tokens };
});

export function codeBlocks({ tokens }, ...languages) {
  return tokens.filter(({ type, lang }) => type === 'code' && languages.includes(lang)).map(({ text }) => text);
}

export function page(path) {
  return PAGES.find((each) => each.path === path);
}
