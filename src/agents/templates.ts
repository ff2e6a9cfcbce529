import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LappingError } from '../model/error.ts';
import { sha256, unique } from '../model/text.ts';
import { packageRoot } from '../process/package-root.ts';

const SHIPPED = ['review-prompts.md', 'panel-prompts.md', 'build-prompts.md'];
const PLACEHOLDER = /\{\{(\w+)\}\}/g;

/** The sections of the files in references/, with a project's own in place of those that it overrides. */
export class Templates {
  private readonly sections: Map<string, string>;

  constructor(overrides?: string) {
    this.sections = new Map(
      SHIPPED.flatMap((name) => [...parseSections(readFileSync(join(packageRoot(), 'references', name), 'utf8'))]),
    );
    const overriding = parseSections(overrides ?? '');
    const names = `The sections are ${[...this.sections.keys()].join(', ')}, each under a heading like "## review".`;
    if (overrides !== undefined && overriding.size === 0)
      throw new LappingError('The prompt file holds no section.', names);
    for (const [name, text] of overriding) {
      const shipped = this.sections.get(name);
      if (shipped === undefined) throw new LappingError(`The prompt file has an unknown section, "${name}".`, names);
      const known: string[] = shipped.match(PLACEHOLDER) ?? [];
      const unknown = text.match(PLACEHOLDER)?.find((placeholder) => !known.includes(placeholder));
      if (unknown) {
        throw new LappingError(
          `The prompt section "${name}" uses ${unknown}, which lapping does not fill in there.`,
          known.length > 0
            ? `That section can use ${unique(known).join(', ')}.`
            : 'Remove it: that section has no placeholders.',
        );
      }
      this.sections.set(name, text);
    }
  }

  /** Changes with any section. */
  get hash(): string {
    return sha256(JSON.stringify([...this.sections]));
  }

  /** One pass, so that a placeholder inside a value stays text. */
  fill(section: string, values: Record<string, string> = {}): string {
    const template = this.sections.get(section);
    if (template === undefined) throw new Error(`The prompt templates lack the section "${section}".`);
    return template.replace(PLACEHOLDER, (placeholder, name: string) => values[name] ?? placeholder);
  }
}

function parseSections(markdown: string): Map<string, string> {
  const [, ...parts] = markdown.replaceAll('\r\n', '\n').split(/^## +([a-z-]+) *$/m);
  const sections = new Map<string, string>();
  for (let index = 0; index < parts.length; index += 2)
    sections.set(parts[index] ?? '', parts[index + 1]?.trim() ?? '');
  return sections;
}
