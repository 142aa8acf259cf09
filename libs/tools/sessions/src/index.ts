import { sessionStatus } from './session-status.ts';

export const sessionTools = [sessionStatus];
