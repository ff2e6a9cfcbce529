#!/usr/bin/env node
import { packageVersion } from '../process/package-root.ts';
import { runBundle } from './run-bundle.ts';

const [first, ...rest] = process.argv.slice(2);

// A reader that has left, as `head` does, must not turn a finished run into a crash.
process.stdout.on('error', () => {});

if ((first === '--version' || first === '-V') && rest.length === 0) process.stdout.write(`${packageVersion()}\n`);
else runBundle(new URL('main.cjs', import.meta.url));
