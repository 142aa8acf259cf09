export { type Bundle, BundleFault, type BundleVerdict } from './bundle.ts';
export { BundleRunner } from './bundle-runner.ts';
