import type { Language } from './surface.ts';

export const LANGUAGES: readonly Language[] = [];
