import { plainText } from '../../../runtime/base/text/plain-text.ts';
import type { Card } from '../../../runtime/chat/inbox/decide.ts';
import { statusOf } from '../../../runtime/knowledge/inbox/candidate.ts';
import { progress } from '../../output.ts';

export function cardJson({ candidate, source, details, conflicts }: Card, now: number): object {
  const { id, kind, text, sessions } = candidate;
  return { id, kind, status: statusOf(candidate, now), text, source, sessions: sessions.length, details, conflicts };
}

export function cardText({ candidate, source, details, conflicts }: Card): string {
  const lines = [
    ...conflicts.map(({ id, text }) => `Conflicts with ${id}, and retires it: ${text}`),
    `From ${source}`,
    ...details,
  ];
  return plainText([`${candidate.id}  ${candidate.text}`, ...lines].join('\n').replaceAll('\n', '\n  '));
}

export function warnOfDamage(damaged: readonly string[]): void {
  for (const damage of damaged) progress(`omh: skipped ${damage}`);
}
