import { changedLines } from '../diff/hunks.ts';
import { sizeOf } from '../diff/size.ts';
import type { Lens } from '../model/finding.ts';
import { linesOf } from '../model/size.ts';

const SMALL_CHANGE_LINES = 50;

// These are matched against lower-case words, so `checkPassword` and `CHECK_PASSWORD` both read "check password".
function anyOf(words: string): RegExp {
  return new RegExp(`\\b(?:${words.trim().split(/,\s+/).join('|')})s?\\b`);
}

const SECURITY_WORDS = anyOf(`
  o?auth(?:[nz]|enticat\\w+|ori[sz]\\w+)?, log ?in, sign ?in, passw(?:or)?d, secret, token, credential, api key, private key,
  jwt, session, cookie, csrf, cors, permission, privilege, role, admin, acl, security, sudo, chmod,
  \\w*crypt\\w*, cipher, hash, hmac, md5, sha\\d+, random, signature, certificate, tls, ssl, verify,
  sql\\w*, select (?:.{1,200} )?from, insert into, delete from, query, exec(?:ute|v\\w*|l)?, eval, spawn, popen, shell, subprocess, system,
  html, saniti[sz]\\w+, escap\\w+, validat\\w+, unsafe, deseriali[sz]\\w+, unmarshal, pickle, yaml, xml, reg ?exp?,
  https?, url, fetch, req, request, header, redirect, upload, socket, route, env, environ,
  fs, read file, write file, open, unlink, path, payment, memcpy, strcpy, sprintf`);
const SECURITY_FILES =
  /(^|\/)(Dockerfile[^/]*|package\.json|requirements[^/]*\.txt|pyproject\.toml|go\.mod|Cargo\.toml|Gemfile|pom\.xml)$|\.(sh|sql|tf|gradle|conf)$|^\.git(hub|lab)/;
const PERFORMANCE_WORDS = anyOf(`
  cach\\w+, memoi[sz]\\w+, batch\\w*, pool, thread, worker, mutex, lock, semaphore, concurren\\w+, parallel, promise all,
  throttl\\w+, debounc\\w+, paginat\\w+, retry, retries, timeout, interval, sleep, poll, sync, stream, buffer, m?alloc,
  db, database, find all, find many, recurs\\w+, performance, benchmark`);
const LOOP =
  /\b(?:for(?:each| await)?|while) *\(|^\W*(?:for|while) .*[:{]\s*$|\bfor \w+(?:, ?\w+)? in\b|\.(?:forEach|each|map|flatMap|filter|reduce|find|some|every|includes|indexOf|sort)\b/gm;

/** The finders that a change does not need. In doubt it gets them all, since a finder too many only costs a call. */
export function idleLenses(files: readonly { path: string; patch: string }[]): Lens[] {
  const [file, ...others] = files;
  const isSmall = file !== undefined && others.length === 0 && linesOf(sizeOf(files)) <= SMALL_CHANGE_LINES;
  return isSmall && !hasSurface(file.path, file.patch) ? ['security', 'performance'] : [];
}

/** The lines around the change count too: a plain edit can sit in a password check, or inside a loop. */
function hasSurface(path: string, patch: string): boolean {
  const hunks = patch.includes('\n@@') ? patch.slice(patch.indexOf('\n@@')) : '';
  const words = `${path}\n${hunks}`.replace(/(?<=[a-z\d])(?=[A-Z])|[^A-Za-z\d\n]+/g, ' ').toLowerCase();
  if (SECURITY_FILES.test(path) || SECURITY_WORDS.test(words) || PERFORMANCE_WORDS.test(words)) return true;
  const loops = hunks.replace(/^-.*$/gm, '').match(LOOP)?.length ?? 0;
  return loops > 1 || (loops === 1 && changedLines(patch).some(({ text }) => /\bawait\b/.test(text)));
}
