import { DAY_MS } from '../../../base/time.ts';

export const REVIEW_AFTER_MS = 90 * DAY_MS;
/** How long after its review date a record stays in the reference tier. */
const REFERENCE_MS = 180 * DAY_MS;

export const RECORD_TYPES = ['fact', 'decision', 'lesson', 'procedure'] as const;
export type RecordType = (typeof RECORD_TYPES)[number];
export type Scope = 'project' | 'user';
export type Tier = 'active' | 'reference' | 'archive';

/** Something that a person approved, as its file says it now. */
export interface MemoryRecord {
  /** The file's name, and the id that it had as a candidate. */
  readonly id: string;
  readonly path: string;
  readonly scope: Scope;
  readonly text: string;
  readonly type: RecordType;
  readonly status: 'current' | 'retired' | 'retracted';
  readonly source: string;
  readonly confirmedAt: number;
  readonly reviewAt: number;
  readonly pinned: boolean;
  /** The file that it is about, from the project's root, and that file's digest when it was confirmed. */
  readonly file: string | null;
  readonly digest: string | null;
  /** The records that it retires, whatever their own files say. So one write swaps old for new. */
  readonly replaces: readonly string[];
  /** Records that look like its opposite, and that a person chose to keep as well. */
  readonly beside: readonly string[];
  readonly history: readonly string[];
}

export function tierOf({ reviewAt }: MemoryRecord, now: number): Tier {
  if (now < reviewAt) return 'active';
  return now < reviewAt + REFERENCE_MS ? 'reference' : 'archive';
}

export const ageInDays = ({ confirmedAt }: MemoryRecord, now: number): number =>
  Math.max(0, Math.floor((now - confirmedAt) / DAY_MS));

export const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);
