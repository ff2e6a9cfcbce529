import { resolve } from 'node:path';
import { localFolders } from '../git/local-folders.ts';
import { openRepository } from '../git/repository.ts';
import type { Excerpts } from '../model/excerpt.ts';
import type { Report } from '../model/report.ts';
import type { RunState } from '../model/state.ts';
import { packageVersion } from '../process/package-root.ts';
import { withoutLocalPaths } from '../report/local-paths.ts';
import { isBlockedBeyondFindings } from '../report/standing.ts';
import type { Format } from './formats.ts';

/** What some formats need beyond the report. */
export interface Surroundings {
  /** From `-C`. */
  directory?: string;
  /** The run, from whose trees the code beside its findings is read. */
  state?: RunState;
  /** For a report with no run behind it. It is called only for a format that shows code. */
  readExcerpts?: () => Promise<Excerpts>;
}

/** The formats that are made to leave this machine. Each renderer is loaded only when it is asked for. */
export async function renderDocument(
  local: Report,
  format: Exclude<Format, 'text' | 'json'>,
  { directory = '.', state, readExcerpts }: Surroundings,
): Promise<string> {
  // The report may be about the very error that there is no repository here.
  const repository = await openRepository(resolve(directory)).catch(() => undefined);
  const report = withoutLocalPaths(local, localFolders(repository));
  const stored = (): Promise<typeof import('../loop/history/excerpts.ts')> => import('../loop/history/excerpts.ts');
  switch (format) {
    case 'markdown':
      return (await import('../report/markdown.ts')).renderMarkdown(report);
    case 'sarif':
      return (await import('../report/sarif.ts')).renderSarif(report, { version: packageVersion() });
    case 'github':
      return (await import('../report/github.ts')).renderAnnotations(report);
    case 'rdjson': {
      const needsLine = repository && state && isBlockedBeyondFindings(report);
      const addedLine = needsLine ? await (await stored()).findAddedLine(repository, state) : undefined;
      return (await import('../report/rdjson.ts')).renderRdjson(report, addedLine);
    }
    case 'html': {
      const excerpts = repository && state ? (await stored()).readExcerpts(repository, state) : readExcerpts?.();
      return (await import('../report/html/page.ts')).renderHtml(report, (await excerpts) ?? new Map());
    }
  }
}
