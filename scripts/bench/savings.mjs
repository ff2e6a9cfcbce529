// Runs the SIMULATION of docs/savings.md alone, after `npm run build`.
import { savings } from './savings/compare.mjs';

savings.run();
