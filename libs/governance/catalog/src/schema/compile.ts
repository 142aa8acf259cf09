import type { JsonObject } from '@toolgate/contracts';
import { Ajv, type Options, type ValidateFunction } from 'ajv';
import Ajv04 from 'ajv-draft-04';
import formats from 'ajv-formats';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { describeErrors } from './describe-errors.ts';

type Compiler = Pick<Ajv, 'compile' | 'removeSchema'>;

const DIALECTS = new Map<string, new (options: Options) => Compiler>([
  ['draft/2020-12', Ajv2020],
  ['draft/2019-09', Ajv2019],
  ['draft-07', Ajv],
  ['draft-06', Ajv],
  ['draft-04', Ajv04.default],
]);
/** What MCP assumes of a schema that names none. */
const DEFAULT_DIALECT = 'draft/2020-12';

/** Schemas written for other languages escape characters, such as `\-`, that the `u` flag does not let one escape. */
function lenientRegExp(pattern: string, flags: string): RegExp {
  try {
    return new RegExp(pattern, flags);
  } catch {
    return new RegExp(pattern);
  }
}

const compilers = new Map<string, Compiler>();

function compilerFor(uri: unknown, allErrors: boolean): Compiler {
  const dialect =
    uri === undefined ? DEFAULT_DIALECT : String(uri).replace(/^https?:\/\/json-schema\.org\/|\/schema#?$/g, '');
  const Dialect = DIALECTS.get(dialect);
  if (!Dialect) throw new Error(`its dialect ${JSON.stringify(uri)} is not one of ${[...DIALECTS.keys()].join(', ')}`);
  let compiler = compilers.get(`${dialect} ${allErrors}`);
  if (!compiler) {
    const regExp = Object.assign(lenientRegExp, { code: 'lenientRegExp' });
    compiler = new Dialect({
      allErrors,
      strict: false,
      validateSchema: false,
      ownProperties: true,
      verbose: true,
      logger: false,
      multipleOfPrecision: 9,
      code: { regExp },
    });
    formats.default(compiler as Ajv, { keywords: false });
    compilers.set(`${dialect} ${allErrors}`, compiler);
  }
  return compiler;
}

/** Says what is wrong with a value, or nothing when it is valid. */
export type Check = (value: unknown) => string | undefined;

/** Compiles by the schema's own dialect. Nothing is fetched, so a remote `$ref` throws. */
export function compileSchema(schema: JsonObject, subject: string, allErrors: boolean): Check {
  // With $async, ajv would return a promise, which reads as "valid".
  const { $schema, $async: _async, ...body } = schema;
  const compiler = compilerFor($schema, allErrors);
  let validate: ValidateFunction;
  try {
    validate = compiler.compile(body);
  } finally {
    // Otherwise one tool's $id would be visible to another's $ref, across tenants.
    compiler.removeSchema();
  }
  return (value) => (validate(value) ? undefined : describeErrors(validate.errors?.splice(0) ?? [], subject));
}
