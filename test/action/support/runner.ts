// A small STAND-IN for GitHub's runner. It runs the steps of action.yml as they are written, and knows only what they use.
import { cpSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { ACTION } from './sources.ts';

function lookUp(term, context) {
  const literal = /^'(.*)'$/.exec(term)?.[1];
  if (literal !== undefined) return literal;
  if (term === '!cancelled()') return true;
  if (!/^(inputs|steps|github)(\.[\w-]+)+$/.test(term)) throw new Error(`The test runner cannot evaluate ${term}`);
  return term.split('.').reduce((value, key) => value?.[key], context) ?? '';
}

function interpolate(text, context) {
  return String(text).replace(/\$\{\{ (.*?) \}\}/g, (_, term) => lookUp(term, context));
}

function holds(condition, context) {
  return condition
    .replace(/^\$\{\{ (.*) \}\}$/, '$1')
    .split(' && ')
    .every((clause) => {
      const [left, operator, right] = clause.split(/ ([=!]=) /);
      if (!operator) return lookUp(left, context);
      const [first, second] = [left, right].map((term) => String(lookUp(term, context)).toLowerCase());
      return (first === second) === (operator === '==');
    });
}

function mapValues(object, change) {
  return Object.fromEntries(Object.entries(object ?? {}).map(([key, value]) => [key, change(value)]));
}

/** The workflow commands that the runner would obey, apart from those that stop and resume them. */
function commandsIn(log) {
  const commands = [];
  let resume = '';
  for (const line of log.split(/\r\n?|\n/)) {
    const [, name, properties = '', message] = /^\s*::([\w-]+)(?: (.*?))?::(.*)$/.exec(line) ?? [];
    if (resume) resume = name === resume ? '' : resume;
    else if (name === 'stop-commands') resume = message;
    else if (name) commands.push({ name, properties, message: message.replace(/%(25|0A|0D)/g, decodeURIComponent) });
  }
  return commands;
}

/** STAND-INS for the third-party actions. What they keep lasts from job to job. */
export class StandIns {
  caches = [];
  uploads = [];
  mayUpload = true;

  constructor(private readonly box) {}

  'actions/cache/restore@v6'({ path, key, 'restore-keys': prefix }) {
    const usable = this.caches.filter((cache) => cache.path === path);
    const found = usable.find((cache) => cache.key === key) ?? usable.findLast((cache) => cache.key.startsWith(prefix));
    if (found) cpSync(found.folder, path, { recursive: true });
    return true;
  }

  'actions/cache/save@v6'({ path, key }) {
    if (this.caches.some((cache) => cache.key === key)) return true;
    const folder = join(this.box.directory, `cache-${this.caches.length}`);
    cpSync(path, folder, { recursive: true });
    this.caches.push({ path, key, folder });
    return true;
  }

  'github/codeql-action/upload-sarif@v4'({ sarif_file, checkout_path, ref }) {
    const commit = this.box.git('-C', checkout_path, 'rev-parse', 'HEAD');
    if (this.mayUpload) this.uploads.push({ text: readFileSync(sarif_file, 'utf8'), ref, commit });
    return this.mayUpload;
  }
}

async function runScript(script, { folder, cwd, env }) {
  const [file, outputFile, summaryFile] = ['script.sh', 'output', 'summary'].map((name) => join(folder, name));
  mkdirSync(folder, { recursive: true });
  // One stream, as a log is.
  writeFileSync(file, `exec 2>&1\n${script}`);
  const { stdout, exitCode } = await execa('bash', ['--noprofile', '--norc', '-eo', 'pipefail', file], {
    cwd,
    env: { ...env, GITHUB_OUTPUT: outputFile, GITHUB_STEP_SUMMARY: summaryFile, GITHUB_ENV: join(folder, 'env') },
    extendEnv: false,
    stdin: 'ignore',
    reject: false,
  });
  const read = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : '');
  const outputs = Object.fromEntries([...read(outputFile).matchAll(/^(.+?)=(.*)$/gm)].map((match) => match.slice(1)));
  return { isOk: exitCode === 0, log: `${stdout}\n`, outputs, summary: read(summaryFile) };
}

export async function runAction({ given, github, env, standIns }) {
  const unknown = Object.keys(given).find((name) => !ACTION.inputs[name]);
  if (unknown) throw new Error(`action.yml has no input ${unknown}`);
  const defaults = mapValues(ACTION.inputs, (input) => interpolate(input.default, { github }));
  const context = { github, inputs: { ...defaults, ...mapValues(given, String) }, steps: {} };
  const resolved = (object) => mapValues(object, (value) => interpolate(value, context));
  const job = { isGreen: true, log: '', summary: '', used: [] };

  for (const [index, step] of ACTION.runs.steps.entries()) {
    const isDue = (job.isGreen || step.if?.includes('cancelled()')) && (!step.if || holds(step.if, context));
    if (!isDue) {
      context.steps[step.id] = { outcome: 'skipped' };
      continue;
    }
    if (step.uses) job.used.push(step.uses);
    const result = step.uses
      ? { isOk: standIns[step.uses](resolved(step.with)), log: `STAND-IN for ${step.uses}\n` }
      : await runScript(interpolate(step.run, context), {
          folder: join(env.RUNNER_TEMP, `step-${index}`),
          cwd: env.GITHUB_WORKSPACE,
          env: { ...env, ...resolved(step.env) },
        });
    context.steps[step.id] = { outcome: result.isOk ? 'success' : 'failure', outputs: result.outputs };
    job.isGreen &&= result.isOk || step['continue-on-error'] === true;
    job.log += result.log;
    job.summary += result.summary ?? '';
  }
  const commands = commandsIn(job.log);
  const messages = (level) => commands.filter(({ name }) => name === level).map(({ message }) => message);
  const outputs = mapValues(ACTION.outputs, ({ value }) => interpolate(value, context));
  return { ...job, outputs, commands, errors: messages('error'), warnings: messages('warning') };
}
