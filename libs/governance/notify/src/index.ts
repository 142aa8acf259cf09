export * from './notices.ts';
export * from './chat.ts';
export * from './deliveries.ts';
export * from './desktop.ts';
export * from './email.ts';
export * from './post.ts';
export * from './webhook.ts';
