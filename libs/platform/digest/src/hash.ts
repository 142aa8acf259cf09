import { hash } from 'node:crypto';
import canonicalize from 'canonicalize';

export function hashText(text: string): string {
  return `sha256:${hash('sha256', text)}`;
}

/** RFC 8785 JSON. */
export function canonicalJson(value: object): string {
  return canonicalize(value) as string;
}

export function hashJson(value: object): string {
  return hashText(canonicalJson(value));
}
