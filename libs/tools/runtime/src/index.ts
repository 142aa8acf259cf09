import { exec } from './exec.ts';

export const runtimeTools = [exec];
