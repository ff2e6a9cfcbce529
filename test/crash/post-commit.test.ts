import { killAtEveryPoint } from './every-point.ts';

await killAtEveryPoint('post-commit');
