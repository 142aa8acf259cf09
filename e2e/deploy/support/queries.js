import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { root } from '../../support/server-process.js';

const read = (file) => parse(readFileSync(join(root, 'deploy', file), 'utf8'));

export const rules = read('prometheus/alerts.yml').groups.flatMap((group) => group.rules);

/** Each has its PromQL in `expr`, and in `text` what quotes its labels. */
export const queries = [
  ...read('grafana/toolgate.json')
    .panels.flatMap(({ targets = [] }) => targets)
    .map(({ expr, legendFormat = '' }) => ({ expr: expr.replaceAll('$__rate_interval', '1m'), text: legendFormat })),
  ...rules.map(({ expr, annotations }) => ({ expr, text: annotations.summary })),
];

const KEYWORDS = new Set(['and', 'or', 'unless', 'offset']);
const found = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

/** The metrics that a query reads, and the labels that it groups by, matches on or quotes. */
export function namesIn({ expr, text }) {
  const bare = expr.replaceAll(/\{.*?\}|\[.*?\]|\bby \(.*?\)/g, '');
  return {
    metrics: found(bare, /\b([a-z]\w*)\b(?!\s*\()/g).filter((word) => !KEYWORDS.has(word)),
    labels: [
      ...found(expr, /\bby \((.*?)\)/g).flatMap((list) => list.split(/,\s*/)),
      ...found(expr, /(\w+)[=!]~?=?"/g),
      ...found(text, /\{\{\s*(?:\$labels\.)?(\w+)\s*\}\}/g),
    ],
  };
}
