import type { TokenRule } from '@toolgate/contracts';

/**
 * A fixed prefix, and what follows it. To keep the search linear, a body that can fail after an open-ended repeat must
 * not be able to hold its own prefix there. Neither part may capture.
 */
export type TokenShape = [rule: TokenRule, prefix: RegExp, body: RegExp];

export const TOKEN_SHAPES: TokenShape[] = [
  ['token:1password', /ops_eyJ/, /[A-Za-z0-9+/]{100,}={0,2}/],
  ['token:age', /AGE-SECRET-KEY-1/, /[0-9A-Z]{58,}/],
  ['token:anthropic', /sk-ant-/, /[a-z]{3,5}\d\d-[\w-]{80,}/],
  // The base64 of sparse binary data is full of capitals, and above all of A.
  ['token:aws', /A[KS]IA/, /(?<![+/]....)(?![A-Z2-7]{0,11}A{5})[A-Z2-7]{16}(?![A-Za-z0-9+])/],
  ['token:databricks', /dapi/, /[0-9a-f]{32}(?:-\d)?(?![A-Za-z0-9])/],
  ['token:digitalocean', /do[opr]_v1_/, /[0-9a-f]{64,}/],
  ['token:docker', /dckr_pat_/, /[\w-]{27,}/],
  ['token:github', /ghs_/, /\d{1,20}_eyJ[\w-]{1,100}\.[\w-]+\.[\w-]+/],
  ['token:github', /gh[opsur]_/, /[A-Za-z0-9]{36,}/],
  ['token:github', /github_pat_/, /\w{82,}/],
  [
    'token:gitlab',
    /gl(?:pat|dt|rt|ptt|cbt|oas|agent)-/,
    /(?=[\w-]{0,19}[A-Z0-9])[\w-]{20,}(?:(?:\.[0-9a-z]{2})?\.[0-9a-z]{9}\b)?/,
  ],
  ['token:google', /AIzaSy/, /[\w-]{33}(?![\w-])/],
  ['token:grafana', /glsa_/, /[A-Za-z0-9]{32}_[0-9A-Fa-f]{8}/],
  ['token:grafana', /glc_eyJ/, /[A-Za-z0-9+/]{29,}={0,2}/],
  ['token:huggingface', /hf_/, /[A-Za-z]{34}(?!\w)/],
  // Only the first "eyJ" of a run is tried.
  ['token:jwt', /eyJ/, /(?<!eyJ[\w-]*?eyJ)[\w-]{10,}\.eyJ[\w-]{7,}\.[\w-]{10,}/],
  ['token:linear', /lin_api_/, /[A-Za-z0-9]{40,}/],
  ['token:notion', /ntn_/, /\d{11}[A-Za-z0-9]{35,}/],
  ['token:npm', /npm_/, /[A-Za-z0-9]{36}(?!\w)/],
  ['token:openai', /sk-/, /(?:(?:proj|svcacct|admin)-[\w-]{20,74}|[A-Za-z0-9]{20})T3BlbkFJ[\w-]{20,}/],
  ['token:pypi', /pypi-AgE/, /(?:IcHlwaS5vcmc|NdGVzdC5weXBpLm9yZw)[\w-]{50,}/],
  ['token:rubygems', /rubygems_/, /[0-9a-f]{48,}/],
  ['token:sendgrid', /SG\./, /[\w-]{22}\.[\w-]{43}(?![\w-])/],
  ['token:shopify', /shp(?:at|ca|pa|ss)_/, /[0-9A-Fa-f]{32,}/],
  ['token:slack', /xox[bpos]-/, /\d{8,14}-[A-Za-z0-9-]{18,}/],
  ['token:slack', /xox(?:e|e\.xox[bp])-/, /\d-[A-Za-z0-9]{100,}/],
  ['token:slack', /xapp-/, /\d-[A-Z0-9]{8,16}-\d{8,16}-[A-Za-z0-9]{32,}/],
  ['token:slack', /hooks\.slack\.com/, /\/(?:services|workflows|triggers)\/[A-Za-z0-9/]{43,}/],
  ['token:stripe', /[rs]k_(?:live|test)_/, /[A-Za-z0-9]{24,}/],
  // A name in snake case can have this length, but not both cases.
  ['token:toolgate', /tg_/, /[\w-]{43}(?![\w-])(?<=[A-Z][\w-]{0,42})(?<=[a-z][\w-]{0,42})/],
  ['token:vault', /hv[sbr]\./, /[\w-]{90,}/],
  ['token:webhook', /whsec_/, /[A-Za-z0-9+/]{32,}={0,2}/],
];

/** An AWS secret key has no prefix, so it is known by the name before it, which stays. */
export const AWS_SECRET_NAME =
  /(?:secret_access_key|SECRET_ACCESS_KEY|[Ss]ecretAccessKey)[\\"' \t]{0,16}[:=> \t][\\"' \t]{0,16}/;
export const AWS_SECRET = /(?:[A-Za-z0-9+/]|\\\/){40}(?![A-Za-z0-9+/])/;
