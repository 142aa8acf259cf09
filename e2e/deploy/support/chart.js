import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { parseAllDocuments } from 'yaml';
import { root } from '../../support/server-process.js';
import { run } from './programs.js';

export const CI_VALUES = readdirSync(join(root, 'helm/ci'));

/** The objects that the chart gives for a file in helm/ci, with `values` on top. */
export async function renderChart(file, values = {}, release = 'tools') {
  const args = ['template', release, 'helm', '--namespace', 'agents', '-f', `helm/ci/${file}`, '-f', '-'];
  const documents = parseAllDocuments(await run('helm', args, { input: JSON.stringify(values) }));
  // Among them are repeated keys, which Helm lets through.
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error) throw error;
  const objects = documents.map((document) => document.toJS()).filter(Boolean);
  const all = (kind) => objects.filter((object) => object.kind === kind);
  const of = (kind, service) => all(kind).find(({ metadata }) => metadata.labels[COMPONENT] === service);
  return { objects, all, of, pod: (service) => of('Deployment', service).spec.template };
}

export const COMPONENT = 'app.kubernetes.io/component';

export const selects = (selector, pod) =>
  Object.entries(selector).every(([label, value]) => pod.metadata.labels[label] === value);

export const clusterNameOf = ({ metadata }) => `${metadata.name}.${metadata.namespace}.svc.cluster.local`;
