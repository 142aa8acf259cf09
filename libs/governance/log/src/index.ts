export * from './event-reader.ts';
export * from './log-heads.ts';
export * from './log-reader.ts';
export * from './sequencer.ts';
