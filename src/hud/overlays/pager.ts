import type { Key } from '../protocol.ts';
import type { Span } from '../views/line.tsx';

/** Scrolls lines. One that starts at the end stays there as lines are added, until the reader moves up. */
export class Pager {
  private top: number;
  private height = 1;
  private lastTop = 0;

  constructor(private readonly start: 'start' | 'end') {
    this.top = start === 'end' ? Number.POSITIVE_INFINITY : 0;
  }

  /** How many lines lie below those last shown. */
  get below(): number {
    return Math.max(0, this.lastTop - this.top);
  }

  show(lines: readonly Span[][], height: number): Span[][] {
    this.height = Math.max(1, height);
    this.lastTop = Math.max(0, lines.length - this.height);
    const top = Math.min(this.top, this.lastTop);
    return lines.slice(top, top + this.height);
  }

  onKey({ name }: Key): void {
    const { height } = this;
    const steps: Record<string, number> = {
      up: -1,
      down: 1,
      pageup: -height,
      pagedown: height,
      space: height,
      home: -1e9,
      end: 1e9,
    };
    if (!Object.hasOwn(steps, name)) return;
    this.top = Math.max(0, Math.min(this.lastTop, Math.min(this.top, this.lastTop) + (steps[name] ?? 0)));
    if (this.start === 'end' && this.top === this.lastTop) this.top = Number.POSITIVE_INFINITY;
  }
}
