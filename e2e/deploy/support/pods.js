// Does a kubelet's part: each pod of a rendered chart becomes a container, under the names of the Services that select it.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { clusterNameOf, selects } from './chart.js';

function mountFlags({ chart, folder }, { spec }, { name, mountPath }) {
  const volume = spec.volumes.find((each) => each.name === name);
  // Root owns an emptyDir, and its group is the pod's.
  if (volume.emptyDir) return ['--tmpfs', `${mountPath}:exec,mode=2777,gid=${spec.securityContext.fsGroup}`];
  if (volume.persistentVolumeClaim) return ['--volume', `${volume.persistentVolumeClaim.claimName}:${mountPath}`];
  const { metadata, data } = chart.all('ConfigMap').find((each) => each.metadata.name === volume.configMap.name);
  mkdirSync(join(folder, metadata.name), { recursive: true });
  for (const [file, text] of Object.entries(data)) writeFileSync(join(folder, metadata.name, file), text);
  return ['--volume', `${join(folder, metadata.name)}:${mountPath}:ro`];
}

function securityFlags({ spec }) {
  const context = { ...spec.securityContext, ...spec.containers[0].securityContext };
  const options = {
    'no-new-privileges': context.allowPrivilegeEscalation === false,
    'seccomp=unconfined': context.seccompProfile.type === 'Unconfined',
    'apparmor=unconfined': context.appArmorProfile?.type === 'Unconfined',
    'systempaths=unconfined': context.procMount === 'Unmasked',
  };
  return [
    `--user=${context.runAsUser}:${context.runAsGroup}`,
    `--read-only=${context.readOnlyRootFilesystem}`,
    ...context.capabilities.drop.map((capability) => `--cap-drop=${capability}`),
    ...Object.keys(options).flatMap((option) => (options[option] ? [`--security-opt=${option}`] : [])),
  ];
}

async function startPod(cluster, pod) {
  const { engine, chart, secrets, network } = cluster;
  const [container] = pod.spec.containers;
  const valueOf = ({ value, valueFrom }) => value ?? secrets[valueFrom.secretKeyRef.name][valueFrom.secretKeyRef.key];
  const services = chart.all('Service').filter(({ spec }) => selects(spec.selector, pod));
  const flags = [
    ['--detach', '--pull=never', `--network=${network}`, `--stop-timeout=${pod.spec.terminationGracePeriodSeconds}`],
    `--memory=${container.resources.limits.memory}B`,
    services.map((service) => `--network-alias=${clusterNameOf(service)}`),
    container.env.map((variable) => `--env=${variable.name}=${valueOf(variable)}`),
    container.volumeMounts.flatMap((mount) => mountFlags(cluster, pod, mount)),
    securityFlags(pod),
  ].flat();
  const id = (await engine.docker(['run', ...flags, container.image, ...container.args])).trim();
  const ip = await engine.addressOf(id);
  const urlOf = (port) => `http://${ip}:${container.ports.find(({ name }) => name === port).containerPort}`;
  const probe = async (kind) => {
    const { path, port } = container[`${kind}Probe`].httpGet;
    return (await engine.request(urlOf(port) + path)).status;
  };
  return { id, service: container.name, urlOf, probe };
}

/** `secrets` holds the entries of each Secret by its name. ConfigMaps are written in `folder`. */
export function startPods({ engine, chart, secrets, network, folder }) {
  const pods = chart.all('Deployment').flatMap(({ spec }) => Array(spec.replicas).fill(spec.template));
  return Promise.all(pods.map((pod) => startPod({ engine, chart, secrets, network, folder }, pod)));
}
