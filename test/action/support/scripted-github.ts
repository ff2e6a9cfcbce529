import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

export const REPOSITORY = 'example/project';
export const TOKEN = ['scripted', 'job', 'credential', '4711'].join('-');
export const BASIC = Buffer.from(`x-access-token:${TOKEN}`).toString('base64');
const MAX_COMMENT = 65_536;

/** A SCRIPTED GitHub on loopback: the few API calls that the action makes, and a private repository served by real git. */
export class ScriptedGitHub {
  comments = [];
  /** As `METHOD path`. */
  requests = [];
  login = 'github-actions[bot]';
  /** A status to answer with, by method. */
  failing = {};
  head;
  url;

  constructor(private readonly box) {}

  async start() {
    const server = createServer((request, response) => this.serve(request, response));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close().closeAllConnections());
    this.url = `http://127.0.0.1:${server.address().port}`;
    return this;
  }

  addComment(login, body) {
    this.comments.push({ id: this.comments.length + 1, user: login && { login }, body });
    return this.comments.at(-1);
  }

  private async serve(request, response) {
    const url = new URL(request.url, this.url);
    const body = await buffer(request);
    const isApi = url.pathname.startsWith('/api/');
    if (request.headers.authorization !== (isApi ? `Bearer ${TOKEN}` : `Basic ${BASIC}`))
      return response.writeHead(401).end();
    if (!isApi) return this.serveGit(request, url, body, response);
    const [status, answer] = this.answer(request.method, url, body.length > 0 ? JSON.parse(body) : {});
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(answer ?? {}));
  }

  private answer(method, { pathname, searchParams }, { body }) {
    if (pathname === '/api/graphql') return [200, { data: { viewer: { login: this.login } } }];
    const route = `${method} ${pathname.replace(`/api/repos/${REPOSITORY}/`, '')}`;
    this.requests.push(route);
    if (this.failing[method]) return [this.failing[method]];
    if (body?.length > MAX_COMMENT) return [422];
    if (route === 'GET pulls/7') return [200, { head: { sha: this.head } }];
    if (route === 'POST issues/7/comments') return [201, this.addComment(this.login, body)];
    if (route === 'GET issues/7/comments') {
      const size = Math.min(Number(searchParams.get('per_page') ?? 30), 100);
      const start = (Number(searchParams.get('page') ?? 1) - 1) * size;
      return [200, this.comments.slice(start, start + size)];
    }
    const comment = this.comments.find(({ id }) => route === `PATCH issues/comments/${id}`);
    return comment ? [200, Object.assign(comment, { body })] : [404];
  }

  private async serveGit({ method, headers }, url, body, response) {
    const backend = spawn('git', ['http-backend'], {
      env: {
        ...this.box.env,
        GIT_PROJECT_ROOT: this.box.root,
        GIT_HTTP_EXPORT_ALL: '1',
        GIT_PROTOCOL: headers['git-protocol'] ?? '',
        PATH_INFO: url.pathname.replace(`/${REPOSITORY}`, '/.git'),
        QUERY_STRING: url.search.slice(1),
        REQUEST_METHOD: method,
        CONTENT_TYPE: headers['content-type'] ?? '',
        HTTP_CONTENT_ENCODING: headers['content-encoding'] ?? '',
      },
      stdio: [body.length > 0 ? 'pipe' : 'ignore', 'pipe', 'ignore'],
    });
    backend.stdin?.end(body);
    const output = await buffer(backend.stdout);
    const end = output.indexOf('\r\n\r\n');
    const type = /^Content-Type: (.*)/im.exec(output.subarray(0, end).toString())?.[1] ?? 'text/plain';
    response.writeHead(200, { 'content-type': type }).end(output.subarray(end + 4));
  }
}
