import { approvalUrl, type Call, type CallState } from '@toolgate/contracts';

/** Where the outside world reaches this gateway. Links are made from it, and never from a request's Host header. */
export class PublicAddress {
  url = '';

  withLinks({ approval, ...call }: CallState): Call {
    return {
      ...call,
      approval: approval && {
        id: approval.id,
        url: approvalUrl(this.url, approval.id),
        expiresAt: approval.expiresAt,
      },
    };
  }
}
