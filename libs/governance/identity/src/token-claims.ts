import {
  type IssuerConfig,
  type JsonObject,
  Label,
  type Principal,
  Refusal,
  type Role,
  valuesAt,
} from '@toolgate/contracts';

interface Shape {
  /** Where the client that the token was issued to is named. The first that is there counts. */
  client: string[];
  user: string;
  role: string;
  /** Whether a person is behind the token, and not the client alone. */
  hasUser(claims: JsonObject, client: string): boolean;
}

const SHAPES: Record<IssuerConfig['type'], Shape> = {
  // RFC 9068.
  standard: { client: ['client_id', 'azp'], user: 'sub', role: 'roles', hasUser: ({ sub }, client) => sub !== client },
  // Only `oid` stays with one person: a user name can be given to another.
  entra: { client: ['azp', 'appid'], user: 'oid', role: 'roles', hasUser: (claims) => 'scp' in claims },
  okta: { client: ['cid'], user: 'sub', role: 'groups', hasUser: (claims) => 'uid' in claims },
  keycloak: {
    client: ['azp'],
    user: 'preferred_username',
    role: 'realm_access.roles',
    hasUser: ({ preferred_username: name }, client) => name !== `service-account-${client.toLowerCase()}`,
  },
};

/** Highest first. */
const PEOPLES_ROLES: Role[] = ['admin', 'approver', 'auditor', 'user'];

export const badToken = (why: string): Refusal => new Refusal('unauthenticated', `This token ${why}`);

/** Who a verified token stands for. Its client decides whether it calls tools or is a person's: never both. */
export function principalIn(claims: JsonObject, name: string, issuer: IssuerConfig): Principal {
  const shape = SHAPES[issuer.type];
  const listAt = (path: string): string[] =>
    valuesAt(claims, path)
      .found.flat()
      .filter((value) => typeof value === 'string');
  const renamed = (kind: keyof IssuerConfig['names'], value: string): string => {
    const names = issuer.names[kind] ?? {};
    return Object.hasOwn(names, value) ? (names[value] as string) : value;
  };
  const one = (what: string, paths: string[]): string => {
    const [value, other] = paths.map(listAt).find((values) => values.length > 0) ?? [];
    if (other === undefined && Label.safeParse(value).success) return value as string;
    throw badToken(`names no ${what} in the claim ${paths.join(' or ')}.`);
  };

  if ('cnf' in claims) throw badToken('is bound to a key, and Toolgate takes only bearer tokens.');
  const groupsAt = issuer.claims.groups ?? 'groups';
  // A group may deny, so not knowing them is not the same as having none.
  if (claims.hasgroups === true || Object.hasOwn(Object(claims._claim_names) as object, groupsAt))
    throw badToken(
      'leaves its groups out, since there are too many. Have the issuer send only those assigned to Toolgate.',
    );

  const tenant = issuer.claims.tenant
    ? renamed('tenants', one('tenant', [issuer.claims.tenant]))
    : (issuer.tenants[0] as string);
  if (!issuer.tenants.includes(tenant)) throw badToken('is for a tenant that its issuer may not speak for.');
  const client = one('client', shape.client);
  const user = shape.hasUser(claims, client) ? renamed('users', one('user', [issuer.claims.user ?? shape.user])) : null;
  const groups = listAt(groupsAt).map((group) =>
    renamed('groups', issuer.type === 'keycloak' ? group.replace(/^\//, '') : group),
  );

  const isPersons = client === issuer.login?.clientId && user !== null;
  const held = listAt(issuer.claims.role ?? shape.role);
  const [role, ...otherRoles] = (
    client === issuer.login?.clientId ? (isPersons ? PEOPLES_ROLES : []) : ['agent' as const]
  ).filter((each) => issuer.roles[each]?.some((value) => value === '*' || held.includes(value)));
  if (!role)
    throw new Refusal(
      'forbidden',
      `This token is sound, but its claims give it no ${isPersons ? '' : 'agent '}role here. Ask the operator.`,
    );

  const common = { tenant, role, keyId: issuer.url, operator: false, issuer: name, groups };
  if (isPersons) return { ...common, subject: user, user: null, otherRoles };
  return {
    ...common,
    subject: renamed('agents', issuer.claims.agent ? one('agent', [issuer.claims.agent]) : client),
    user,
  };
}
