import { type IssuerConfig, isSafeIssuerUrl } from '@toolgate/contracts';
import { EgressGuard, endpointOf } from '@toolgate/egress';
import { createRemoteJWKSet, customFetch, type JWTVerifyGetKey } from 'jose';

const FETCH_MS = 5000;
/** A token with an unknown key makes the keys be read again, but not more often than this. */
const COOLDOWN_MS = 2000;
/** A key that the issuer has withdrawn works this long at most. */
const KEYS_KEPT_MS = 5 * 60_000;

/** An issuer's public keys, found through its discovery document when they are first needed. */
export class IssuerKeys {
  private readonly guard: EgressGuard;
  private keys: Promise<JWTVerifyGetKey> | undefined;

  constructor(
    private readonly issuer: Pick<IssuerConfig, 'url' | 'jwksUrl'>,
    allowPrivate: string[],
  ) {
    const own = [issuer.url, issuer.jwksUrl].flatMap((url) => (url ? endpointOf(url) : []));
    this.guard = new EgressGuard({ allowPrivate: [...own, ...allowPrivate] });
  }

  readonly find: JWTVerifyGetKey = async (header, token) => {
    if (!this.keys) {
      this.keys = this.locate();
      this.keys.catch(() => setTimeout(() => (this.keys = undefined), COOLDOWN_MS).unref());
    }
    return (await this.keys)(header, token);
  };

  private async locate(): Promise<JWTVerifyGetKey> {
    return createRemoteJWKSet(new URL(this.issuer.jwksUrl ?? (await this.discover())), {
      timeoutDuration: FETCH_MS,
      cooldownDuration: COOLDOWN_MS,
      cacheMaxAge: KEYS_KEPT_MS,
      [customFetch]: (url, init) => this.guard.fetch(url, init),
    });
  }

  private async discover(): Promise<string> {
    const { url } = this.issuer;
    const response = await this.guard.fetch(`${url.replace(/\/$/, '')}/.well-known/openid-configuration`, {
      redirect: 'error',
      signal: AbortSignal.timeout(FETCH_MS),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(`its discovery document answered HTTP ${response.status}`);
    const { issuer, jwks_uri: jwksUrl } = JSON.parse(text) as { issuer?: unknown; jwks_uri?: unknown };
    if (issuer !== url)
      throw new Error(`its discovery document calls it ${JSON.stringify(issuer)}, so its url must be exactly that`);
    if (typeof jwksUrl !== 'string' || !isSafeIssuerUrl(jwksUrl))
      throw new Error('its discovery document has no https:// jwks_uri');
    return jwksUrl;
  }
}
