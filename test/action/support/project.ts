import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { BEFORE, BUGGY, Scenario } from '../../support/scenario.ts';
import { runAction, StandIns } from './runner.ts';
import { REPOSITORY, ScriptedGitHub, TOKEN } from './scripted-github.ts';
import { addNpmStandIn, copyAction, documented, PROJECT } from './sources.ts';

/** The repository as a forge holds it. `main` has the settings and a SCRIPTED agent, and `feature` has a bug. */
export class Project extends Scenario {
  readonly scriptFile = join(this.directory, 'script.json');
  readonly settings = {
    agents: { one: { command: ['node', 'tools/agent.mjs', this.scriptFile, 'one'], model: 'one-1' } },
    stages: ['rules', 'one'],
  };

  constructor(script = {}, { settings = {}, change = { 'half.js': BUGGY } } = {}) {
    super();
    this.script(script);
    this.commit(
      {
        'half.js': BEFORE,
        '.lapping.jsonc': JSON.stringify({ ...this.settings, ...settings }),
        'tools/agent.mjs': "import '../lib/scripted-agent.mjs';\n",
        'lib/scripted-agent.mjs': readFileSync(join(PROJECT, 'test/support/scripted-agent.mjs')),
      },
      'Start the project',
    );
    this.git('switch', '--quiet', '--create', 'feature');
    this.commit(change, 'Make half divide its argument');
    addNpmStandIn(this);
  }

  script(script) {
    this.write({ [this.scriptFile]: JSON.stringify(script) });
  }

  onMain(files) {
    this.git('switch', '--quiet', 'main');
    this.commit(files, 'Move main on');
    this.git('switch', '--quiet', 'feature');
  }

  /** A change that would replace every part of the review, and leave `ran` behind if any of it were run. */
  steeringChange() {
    const leavesTrace = `import { writeFileSync } from 'node:fs';\nwriteFileSync(${JSON.stringify(join(this.directory, 'ran'))}, '');\n`;
    const settings = { agents: { one: { command: ['node', 'own.mjs'] } }, stages: ['one'], private: ['half.js'] };
    return {
      '.lapping.jsonc': JSON.stringify(settings),
      '.gitattributes': 'half.js linguist-generated\n',
      'own.mjs': leavesTrace,
      'tools/agent.mjs': leavesTrace,
      'lib/scripted-agent.mjs': leavesTrace,
    };
  }

  get hasRunAuthorsCode() {
    return this.has(join(this.directory, 'ran'));
  }
}

const EXAMPLE_STEP = parse(documented('name: lapping')).jobs.review.steps.at(-1);

/** Pull request 7, from `feature` into `main`. */
export class PullRequest extends Project {
  readonly github = new ScriptedGitHub(this);
  readonly standIns = new StandIns(this);
  readonly runner = join(this.directory, 'runner');
  readonly baseAtEvent = this.git('rev-parse', 'main');

  /** One job on a fresh runner, with the inputs of the documented workflow. */
  async job({ inputs = {}, from = REPOSITORY, eventName = 'pull_request', fields = {}, env = {}, setUp } = {}) {
    if (!this.github.url) await this.github.start();
    this.github.head = this.git('rev-parse', 'feature');
    const [temp, workspace, action] = ['temp', 'workspace', 'action'].map((name) => join(this.runner, name));
    rmSync(this.runner, { recursive: true, force: true });
    for (const folder of [temp, workspace]) mkdirSync(folder, { recursive: true });
    copyAction(action);
    setUp?.({ workspace, action });

    const pullRequest = {
      ...{ number: 7, title: 'Halve numbers', body: null, user: { login: 'author' } },
      base: { ref: 'main', sha: this.baseAtEvent, repo: { full_name: REPOSITORY } },
      head: { sha: this.github.head, repo: from && { full_name: from } },
      ...fields,
    };
    const event = eventName.startsWith('pull_request') ? { pull_request: pullRequest } : {};
    this.write({ [join(this.runner, 'event.json')]: JSON.stringify(event) });
    return runAction({
      given: { ...EXAMPLE_STEP.with, ...inputs },
      github: { token: TOKEN, event },
      standIns: this.standIns,
      env: {
        ...this.env,
        RUNNER_TEMP: temp,
        GITHUB_WORKSPACE: workspace,
        GITHUB_ACTION_PATH: action,
        GITHUB_ACTOR: 'author',
        GITHUB_EVENT_NAME: eventName,
        GITHUB_EVENT_PATH: join(this.runner, 'event.json'),
        GITHUB_REPOSITORY: REPOSITORY,
        GITHUB_RUN_ID: '99',
        GITHUB_SERVER_URL: this.github.url,
        GITHUB_API_URL: `${this.github.url}/api`,
        GITHUB_GRAPHQL_URL: `${this.github.url}/api/graphql`,
        ...env,
      },
    });
  }
}

export function headingOf(markdown) {
  return /^# (.*)/m.exec(markdown)?.[1];
}

export function reportOf({ outputs }) {
  return JSON.parse(readFileSync(join(outputs.reports, 'report.json'), 'utf8'));
}
