import { createHash } from 'node:crypto';

export const sha256 = (content: string | Uint8Array): string => createHash('sha256').update(content).digest('hex');

/** Stands for plain data. Consent and passes are bound to it, so it must resist a crafted collision. */
export const digest = (...parts: readonly unknown[]): string => sha256(JSON.stringify(parts));
