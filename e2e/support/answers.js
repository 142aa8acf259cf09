import { createHash } from 'node:crypto';
import { ToolgateError } from '@toolgate/client';
import canonicalize from 'canonicalize';

/** A hash as the contract defines it, made without the product's code. */
export const sha256 = (value) => `sha256:${createHash('sha256').update(canonicalize(value)).digest('hex')}`;

export const textOf = (call) => call.result.content[0].text;

export const idsOf = ({ items }) => items.map(({ id }) => id);

/** The problem that a client's request is refused with. It is an error if the request succeeds. */
export function refusalOf(request) {
  return request.then(
    (answer) => Promise.reject(new Error(`Expected a refusal, and got ${JSON.stringify(answer)}`)),
    (error) => (error instanceof ToolgateError ? error.problem : Promise.reject(error)),
  );
}

/** A raw answer in short, such as "404 not_found" or "200". */
export const verdictOf = ({ status, body }) => [status, body?.code].filter(Boolean).join(' ');

/** How many calls with this `mark` among their arguments have reached fixtures/effects-server.js. */
export const timesRun = (toolgate, mark) => toolgate.effects().filter((args) => args.mark === mark).length;
