import { plainText } from '../../model/text.ts';

/** Markup that lapping wrote. Anything else that goes into a page is text. */
export class Html {
  constructor(readonly source: string) {}
}

export type Content = Html | string | number | false | null | undefined | readonly Content[];

/** A tag for templates that escapes whatever is put into them, in an element or in a quoted attribute. */
export function html(parts: TemplateStringsArray, ...values: Content[]): Html {
  return new Html(parts.reduce((source, part, index) => source + sourceOf(values[index - 1]) + part));
}

function sourceOf(content: Content): string {
  if (content instanceof Html) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join('');
  if (content === false || content === null || content === undefined) return '';
  // What a CI log would take for a command becomes a reference, so that a patch copied from the page is unchanged.
  return plainText(String(content).replace(/[&<>"']|(?<=:):|(?<=#)#/g, (character) => `&#${character.charCodeAt(0)};`));
}

/** Outside text, in which only backticks mean anything. */
export function prose(text: string): Html {
  return html`${text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : part))}`;
}

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'quiet';

export function badge(tone: Tone, text: string): Html {
  return html`<span class="badge ${tone}">${text}</span>`;
}

export function folded(summary: Content, content: Content, { isOpen = false } = {}): Html {
  return html`<details${isOpen && html` open`}><summary>${summary}</summary>${content}</details>`;
}

export function outputBlock(text: string): Html {
  return html`<pre class="output" tabindex="0"><code>${text}</code></pre>`;
}

export function patchBlock(patch: string): Html {
  let isInHunk = false;
  const lines = patch
    .replace(/\r?\n$/, '')
    .split(/\r?\n/)
    .map((line) => {
      isInHunk = line.startsWith('@@') || (isInHunk && !line.startsWith('diff '));
      const kind = isInHunk ? ({ '+': 'added', '-': 'removed', '@': 'hunk' }[line.charAt(0)] ?? 'kept') : 'header';
      return html`<span class="${kind}">${line}\n</span>`;
    });
  return html`<pre class="patch" tabindex="0"><code>${lines}</code></pre>`;
}
