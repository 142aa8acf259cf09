import { createHash, generateKeyPairSync } from 'node:crypto';
import { SanitizerConfig, TOKEN_RULES } from '@toolgate/contracts';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Redactor } from '../redactor.ts';
import { compileRules } from './rules.ts';

const redactorOf = (section = {}, secrets = []) => new Redactor(secrets, compileRules(SanitizerConfig.parse(section)));
const redactor = redactorOf();
const inJson = (text) => JSON.stringify(text).slice(1, -1);
const bytesOf = (seed, outputLength) => createHash('shake256', { outputLength }).update(String(seed)).digest();

const DIGITS = '0123456789';
const CAPITALS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZ';
const LETTERS = CAPITALS + CAPITALS.toLowerCase();

/** Made at run time, so that no scanner takes this file for a leak. */
function tokensOf(seed) {
  const from = (alphabet) => (length) =>
    Array.from(bytesOf(`${seed} ${length}`, length), (byte) => alphabet[byte % alphabet.length]).join('');
  const [digits, hex, plain, url] = [DIGITS, `${DIGITS}abcdef`, LETTERS + DIGITS, `${LETTERS}${DIGITS}-_`].map(from);
  const jwt = `eyJ${url(33)}.eyJ${url(120)}.${url(43)}`;
  return Object.entries({
    '1password': [`ops_eyJ${plain(600)}==`],
    age: [`AGE-SECRET-KEY-1${from(CAPITALS)(58)}`],
    anthropic: [`sk-ant-api03-${url(93)}AA`, `sk-ant-admin01-${url(93)}AA`],
    aws: ['AKIA', 'ASIA'].map((prefix) => prefix + from(`${CAPITALS}234567`)(16)),
    databricks: [`dapi${hex(32)}-2`],
    digitalocean: [`dop_v1_${hex(64)}`],
    docker: [`dckr_pat_${url(27)}`],
    github: [`ghp_${plain(36)}`, `github_pat_${plain(22)}_${plain(59)}`, `ghs_${digits(7)}_${jwt}`],
    gitlab: [`glpat-${url(19)}Q`, `glrt-t1_${url(40)}.${hex(9)}`, `glpat-${url(40)}.01.${hex(9)}`],
    google: [`AIzaSy${url(33)}`],
    grafana: [`glsa_${plain(32)}_${hex(8)}`, `glc_eyJ${plain(100)}=`],
    huggingface: [`hf_${from(LETTERS)(34)}`],
    jwt: [jwt],
    linear: [`lin_api_${plain(40)}`],
    notion: [`ntn_${digits(11)}${plain(35)}`],
    npm: [`npm_${plain(36)}`],
    openai: [`sk-${plain(20)}T3BlbkFJ${plain(20)}`, `sk-proj-${url(74)}T3BlbkFJ${url(74)}`],
    pypi: [`pypi-AgEIcHlwaS5vcmc${url(150)}`],
    rubygems: [`rubygems_${hex(48)}`],
    sendgrid: [`SG.${url(22)}.${url(43)}`],
    shopify: [`shpat_${hex(32)}`],
    slack: [
      `xoxb-${digits(12)}-${digits(13)}-${plain(24)}`,
      `xoxe.xoxp-1-${plain(164)}`,
      `xapp-1-A${digits(10)}-${digits(13)}-${hex(64)}`,
      `hooks.slack.com/services/T${digits(8)}/B${digits(10)}/${plain(24)}`,
    ],
    stripe: [`sk_live_${plain(99)}`, `rk_test_${plain(24)}`],
    toolgate: [`tg_${bytesOf(seed, 32).toString('base64url')}`],
    vault: [`hvs.${url(95)}`],
    webhook: [`whsec_${bytesOf(seed, 32).toString('base64')}`],
  }).flatMap(([name, tokens]) => tokens.map((token) => [`token:${name}`, token]));
}
const github = tokensOf(0).find(([rule]) => rule === 'token:github')[1];

describe('tokens', () => {
  test('every rule has a sample', () => {
    expect(new Set([...tokensOf(0).map(([rule]) => rule), 'token:private-key'])).toEqual(new Set(TOKEN_RULES));
  });

  test('a token is redacted where it stands, and nothing else is', () => {
    const before = fc.constantFrom(
      '',
      'key=',
      '"',
      'Bearer ',
      '-',
      'MY_',
      'a\\n',
      'a%3D',
      '\\u003d',
      '\x1b[32m',
      '密钥',
    );
    const after = fc.constantFrom('', '"', '\n', '\\n', '&a=b', '. Next', '@host');
    fc.assert(
      fc.property(fc.nat(), before, after, (seed, a, b) => {
        for (const [rule, token] of tokensOf(seed))
          expect(redactor.text(a + token + b)).toBe(`${a}[redacted ${rule}]${b}`);
      }),
      { seed: 1, numRuns: 100 },
    );
  });

  test.each([
    'aws_secret_access_key = $',
    '{"SecretAccessKey": "$"}',
    'AWS_SECRET_ACCESS_KEY=$\n',
    '<SecretAccessKey>$</SecretAccessKey>',
    'aws configure set aws_secret_access_key $',
    'aws_secret_access_key\t=     $',
  ])('an AWS secret key is known by its name in %j', (line) => {
    const key = bytesOf(1, 30).toString('base64');
    expect(redactor.text(line.replace('$', key))).toBe(line.replace('$', '[redacted token:aws]'));
  });

  test.each([
    `ghp_${'x'.repeat(36)}`,
    github.slice(0, -1),
    `a${github}`,
    'sk-learn-is-a-library-for-machine-learning-in-python',
    'npm_config_registry and npm_package_dependencies_typescript_eslint',
    'tg_send_message_to_every_member_of_a_big_group',
    'glpat-is-the-prefix-of-personal-tokens',
    'ASIAPACIFICREGIONALSALES',
    `/8AA/AKIA${'BCDE'.repeat(4)}/w==`,
    'secretAccessKey: process.env.AWS_SECRET_ACCESS_KEY',
    'eyJ2ZXJzaW9uIjozLCJmaWxlIjoiYS5qcyJ9.map.example.com',
  ])('lookalike %# is left alone', (text) => {
    expect(redactor.text(text)).toBe(text);
  });

  test('hashes, UUIDs, encoded data and prose are left alone', () => {
    const data = fc
      .tuple(fc.nat(), fc.constantFrom(20, 32, 30_000), fc.constantFrom('hex', 'base64', 'base64url'))
      .map(([seed, length, encoding]) => bytesOf(seed, length).toString(encoding));
    fc.assert(
      fc.property(fc.array(fc.oneof(data, fc.uuid(), fc.lorem())), (parts) => {
        expect(redactor.text(parts.join(' '))).toBe(parts.join(' '));
      }),
      { seed: 2, numRuns: 200 },
    );
  });

  test('rules can be turned off, and known values cannot', () => {
    const known = [{ rule: 'secret:gh', value: github }];
    expect(redactorOf({ except: ['token:npm'] }).text(github)).toBe('[redacted token:github]');
    expect(redactorOf({}, known).text(github)).toBe('[redacted secret:gh]');
    for (const section of [{ tokens: false }, { except: ['token:github'] }]) {
      expect(redactorOf(section).text(github)).toBe(github);
      expect(redactorOf(section, known).text(github)).toBe('[redacted secret:gh]');
    }
  });

  test('megabytes of prefixes, and one endless token, are scanned', () => {
    for (const unit of ['-eyJ', 'sk-proj-', 'tg_'])
      expect(redactor.text(unit.repeat(500_000) + ` ${github}`).slice(-24)).toBe(' [redacted token:github]');
    expect(redactor.text(github + 'a'.repeat(30_000_000))).toBe('[redacted token:github]');
  });
});

describe('private keys', () => {
  const MARK = '[redacted token:private-key]';
  const edge = (side, label) => `-----${side} ${label}-----`;
  const armored = (label, width, headers = '', end = '') => {
    const lines = bytesOf(label, 400)
      .toString('base64')
      .match(new RegExp(`.{1,${width}}`, 'g'));
    return `${edge('BEGIN', label)}\n${headers}${lines.join('\n')}\n${end}${edge('END', label)}`;
  };
  const pem = (key, options) => key.export({ format: 'pem', ...options }).trim();
  const rsa = generateKeyPairSync('rsa', { modulusLength: 1024 });
  const KEYS = [
    pem(rsa.privateKey, { type: 'pkcs1' }),
    pem(rsa.privateKey, { type: 'pkcs1', cipher: 'aes-128-cbc', passphrase: 'word' }),
    pem(rsa.privateKey, { type: 'pkcs8', cipher: 'aes-128-cbc', passphrase: 'word' }),
    pem(generateKeyPairSync('ed25519').privateKey, { type: 'pkcs8' }),
    armored('OPENSSH PRIVATE KEY', 70),
    armored('PGP PRIVATE KEY BLOCK', 64, 'Version: 2\nComment: Sam <sam@example.com>\n\n', '=aB3d\n'),
  ];

  test.each(
    Object.entries({
      'as it is': (key) => key,
      'with CRLF': (key) => key.replaceAll('\n', '\r\n'),
      'on one line': (key) => key.replaceAll('\n', ' '),
      indented: (key) => key.replaceAll('\n', '\n    '),
      'in a listing': (key) => key.replaceAll('\n', '\nsrc/keys/server.pem:12:'),
      'in source code': (key) => key.replaceAll('\n', '\\n" +\n  "'),
      'in JSON': (key) => inJson(key).replaceAll('/', '\\/'),
      'in JSON in JSON': (key) => inJson(inJson(key)),
      'in a URL': encodeURIComponent,
      'in base64': (key) => Buffer.from(key).toString('base64'),
    }),
  )('%s', (_name, write) => {
    for (const key of KEYS) expect(redactor.text(`a "${write(key)}" b`)).toBe(`a "${MARK}" b`);
  });

  test('with narrow lines', () => {
    expect(redactor.text(armored('EC PRIVATE KEY', 16))).toBe(MARK);
  });

  test('cut off anywhere, at either end', () => {
    const key = armored('RSA PRIVATE KEY', 64);
    for (let at = 60; at < key.lastIndexOf('\n'); at++) {
      const head = key.slice(0, at).trimEnd();
      expect(redactor.text(`${head}\nThe rest was cut.`)).toBe(`${MARK}\nThe rest was cut.`);
      expect(redactor.text(JSON.stringify(inJson(head)))).toBe(`"${MARK}"`);
    }
    for (let at = 32; at < 400; at++)
      expect(redactor.text(key.slice(at))).toMatch(/^(\S{0,39}\n)?\[redacted token:private-key\]$/);
  });

  test('certificates, public keys and code about keys are left alone', () => {
    const [begin, end] = ['BEGIN', 'END'].map((side) => edge(side, 'PRIVATE KEY'));
    const code = `pem.replace("${begin}", "").replace("${end}", "");\n${begin}\n...\n${end}\n${begin}\nYOUR KEY HERE\n${end}`;
    const others = `${armored('CERTIFICATE', 64)}\n${pem(rsa.publicKey, { type: 'spki' })}`;
    expect(redactor.text(`${code}\n${others}\n${KEYS[0]}\n${others}`)).toBe(`${code}\n${others}\n${MARK}\n${others}`);
  });
});
