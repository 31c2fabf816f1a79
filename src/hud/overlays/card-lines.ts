import type { Card } from '../../runtime/chat/inbox/decide.ts';
import type { Span } from '../views/line.tsx';
import { wrapped } from './wrapped.ts';

export function cardLines({ candidate, source, details, conflicts }: Card, cols: number): Span[][] {
  return [
    ...wrapped(candidate.text, cols, { bold: true }),
    [],
    ...conflicts.flatMap(({ id, text }) =>
      wrapped(`Conflicts with ${id}, and retires it: ${text}`, cols, { tone: 'error' }),
    ),
    ...[`From ${source}`, ...details].flatMap((detail) => wrapped(detail, cols, { tone: 'dim' })),
  ];
}
