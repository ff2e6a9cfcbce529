import { go } from './go/language.ts';
import { java } from './java/language.ts';
import { javascript } from './javascript/language.ts';
import { python } from './python/language.ts';
import { rust } from './rust/language.ts';
import type { Language } from './surface.ts';

export const LANGUAGES: readonly Language[] = [javascript, python, go, rust, java];
