import { go } from './go/language.ts';
import { java } from './java/language.ts';
import { rust } from './rust/language.ts';
import type { Language } from './surface.ts';

export const LANGUAGES: readonly Language[] = [go, rust, java];
