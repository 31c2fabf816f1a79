import type { Look } from '../look.ts';
import type { Span } from '../views/line.tsx';
import type { OverlayContext } from './context.ts';
import { decision } from './decision.ts';
import { isCancel, moveSelection, type Overlay, selectable } from './overlay.ts';
import { reviewOverlay } from './review.ts';

interface Entry {
  readonly kind: string;
  readonly about: string;
  readonly text: string;
  open(): Overlay | null;
}

/** All that waits for the user, from runs and from the review queue. */
export function inbox(context: OverlayContext): Overlay {
  let selected = 0;
  const back = (): Overlay | null => (entries().length > 0 ? overlay : null);

  function entries(): Entry[] {
    const { runs, reviews, chat } = context.state();
    const inHermes = {
      kind: 'approval',
      about: 'Hermes',
      text: 'Its own dialog is open behind this one.',
      open: () => null,
    };
    return [
      ...(chat.approvals > 0 ? [inHermes] : []),
      ...runs.flatMap((run) =>
        run.waiting.map((waiting) => ({
          kind: waiting.kind,
          about: 'node' in waiting ? `${run.id} ${waiting.node}` : run.id,
          text: 'node' in waiting ? waiting.text : `${run.goal}: ${waiting.text}`,
          open: () => decision(context, run.id, waiting, () => overlay),
        })),
      ),
      ...reviews.map(({ id, kind, text }) => ({
        kind,
        about: id,
        text,
        open: () => reviewOverlay(context.session.cwd, { first: id, back }),
      })),
    ];
  }

  const row = ({ kind, about, text }: Entry): Span[] => [
    { text: kind.padEnd(12), tone: 'warn' },
    { text: `${about}  `, tone: 'dim' },
    { text: text.slice(0, 500) },
  ];

  const overlay: Overlay = {
    draw({ rows }, look: Look) {
      const all = entries();
      selected = Math.min(selected, Math.max(0, all.length - 1));
      const lines =
        all.length > 0 ? selectable(all.map(row), selected, rows, look) : [[{ text: 'Nothing waits for you.' }]];
      return { title: 'Inbox', lines, hint: `enter opens ${look.glyphs.dot} esc closes` };
    },
    onKey(key) {
      if (isCancel(key)) return null;
      const all = entries();
      selected = moveSelection(selected, all.length, key);
      const entry = all[selected];
      return key.name === 'enter' && entry ? entry.open() : overlay;
    },
  };
  return overlay;
}
