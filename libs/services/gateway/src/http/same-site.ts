import { isIP } from 'node:net';
import { Refusal } from '@toolgate/contracts';

export interface Site {
  /** What the gateway listens on. */
  host: string;
  publicUrl: string | undefined;
  allowedHosts?: string[];
}

/**
 * Stops a web page from using the gateway through its visitor's browser: by a name that it rebinds to this machine
 * (Host), or from its own origin (Origin). An address cannot be rebound, so any is taken as Host.
 */
export function sameSiteCheck({
  host: bound,
  publicUrl,
  allowedHosts = [],
}: Site): (host: string | undefined, origin: string | undefined) => void {
  const publicSite = publicUrl === undefined ? undefined : new URL(publicUrl);
  const names = new Set(['localhost', bound, publicSite?.hostname, ...allowedHosts].map((name) => name?.toLowerCase()));
  return (host = '', origin) => {
    const name = host.toLowerCase().replace(/:\d*$/, '');
    if (!names.has(name) && isIP(name.replace(/^\[(.*)\]$/, '$1')) === 0) {
      throw new Refusal(
        'forbidden',
        'The Host header is not an address of this gateway. The operator can name one in TOOLGATE_PUBLIC_URL or TOOLGATE_ALLOWED_HOSTS.',
      );
    }
    if (origin !== undefined && origin !== publicSite?.origin && origin !== `http://${host}`) {
      throw new Refusal('forbidden', 'Requests from another web origin are not allowed.');
    }
  };
}
