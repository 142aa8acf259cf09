import { type JsonObject, messageOf } from '@toolgate/contracts';
import { Ajv, type Options, type ValidateFunction } from 'ajv';
import Ajv04 from 'ajv-draft-04';
import formats from 'ajv-formats';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { describeErrors } from './describe-errors.ts';
import { uniqueItems } from './unique-items.ts';

type Compiler = Pick<Ajv, 'compile' | 'removeSchema' | 'addKeyword' | 'removeKeyword'>;

const DIALECTS = new Map<string, new (options: Options) => Compiler>([
  ['draft/2020-12', Ajv2020],
  ['draft/2019-09', Ajv2019],
  ['draft-07', Ajv],
  ['draft-06', Ajv],
  ['draft-04', Ajv04.default],
]);
/** What MCP assumes of a schema that names none. */
const DEFAULT_DIALECT = 'draft/2020-12';
const UNVERSIONED = /^https?:\/\/json-schema\.org\/schema#?$/;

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
    uri === undefined || UNVERSIONED.test(String(uri))
      ? DEFAULT_DIALECT
      : String(uri).replace(/^https?:\/\/json-schema\.org\/|\/schema#?$/g, '');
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
      // Up to draft-07, a $ref stands for its whole object.
      ignoreKeywordsWithRef: dialect.startsWith('draft-'),
      code: { regExp },
    });
    formats.default(compiler as Ajv, { keywords: false });
    compiler.removeKeyword('uniqueItems').addKeyword(uniqueItems);
    // After draft-04, `id` is just an unknown keyword, but ajv throws on it.
    if (dialect !== 'draft-04') compiler.removeKeyword('id');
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
  return (value) => {
    try {
      return validate(value) ? undefined : describeErrors(validate.errors?.splice(0) ?? [], subject);
    } catch (error) {
      // A $ref that leads only to itself overflows the stack.
      return `${subject} could not be checked against the schema (${messageOf(error)})`;
    }
  };
}
