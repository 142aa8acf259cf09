import { Redactor } from '@toolgate/sanitizer';
import type { SealedSecret } from '@toolgate/vault';

/** One tenant's secrets at one moment: sealed for use, and as patterns for the sanitizer. */
export class TenantSecrets {
  readonly redactor: Redactor;
  private readonly current: Map<string, SealedSecret>;
  /** A server that was started with a value may repeat it after the value is replaced or deleted. */
  private readonly replaced: Map<string, SealedSecret>;

  constructor(
    private readonly unseal: (secret: SealedSecret) => string | undefined,
    headerVariables: Record<string, string>,
    changed: SealedSecret[],
    before: TenantSecrets | undefined,
  ) {
    this.current = new Map(before?.current);
    this.replaced = new Map(before?.replaced);
    for (const secret of changed) {
      const old = this.current.get(secret.name);
      if (old?.sealed && (old.version !== secret.version || !secret.sealed)) this.replaced.set(old.name, old);
      this.current.set(secret.name, secret);
    }
    const stored = [...this.current.values(), ...this.replaced.values()].filter((secret) => secret.sealed);
    this.redactor = new Redactor([
      ...stored.map((secret) => ({ rule: `secret:${secret.name}`, value: unseal(secret) as string })),
      ...Object.entries(headerVariables).map(([name, value]) => ({ rule: `env:${name}`, value })),
    ]);
  }

  versionOf(name: string): number | undefined {
    const secret = this.current.get(name);
    return secret?.sealed ? secret.version : undefined;
  }

  open(name: string): string | undefined {
    const secret = this.current.get(name);
    return secret && this.unseal(secret);
  }
}
