import { killAtEveryPoint } from './every-point.ts';

await killAtEveryPoint('pre-commit');
