import { EMPTY_HASH, extendHash, positionOf } from '../../base/text/hashes.ts';
import type { Clause, Unit } from './words.ts';

export const MAX_PHRASE_UNITS = 7;

/**
 * How a concept bears on the others.
 * - `narrow`: a small, complete job, such as a rename. It mutes the topics in its clause.
 * - `topic`: what the request is about, which is hard only if the work is.
 * - `work`: an open-ended job. Asked for in a clause of its own, it outranks a narrow one.
 */
export type ConceptRole = 'narrow' | 'topic' | 'work';

export interface Concept {
  readonly name: string;
  readonly role?: ConceptRole;
}

export interface Lexicon {
  readonly concepts: readonly Concept[];
  /** The hashes of the phrases, sorted. A phrase of two concepts is there twice. */
  readonly phrases: Uint32Array;
  /** For each phrase, its position in `concepts`. */
  readonly phraseConcepts: Uint8Array;
}

export interface Mention {
  readonly concept: Concept;
  /** The hash of the phrase. */
  readonly phrase: number;
  readonly clause: Clause;
  /** Whether it stands where its clause's verb does: first in English, last in Korean. */
  readonly leads: boolean;
}

/** The concepts that bear on the work. "Fix the typo in the consensus paper" is not about consensus. */
export function mentionsIn(clauses: readonly Clause[], lexicon: Lexicon): Mention[] {
  const mentions = clauses.flatMap((clause) => mentionsInClause(clause, lexicon));
  const narrow = new Set(mentions.filter(({ concept }) => concept.role === 'narrow').map(({ clause }) => clause));
  const asksForMore = mentions.some(
    ({ concept, clause, leads }) => concept.role === 'work' && leads && !narrow.has(clause),
  );
  return mentions.filter(({ concept: { role }, clause, leads }) => {
    if (!narrow.has(clause)) return true;
    if (asksForMore) return false;
    return role !== 'topic' && (role !== 'work' || leads);
  });
}

function mentionsInClause(clause: Clause, { concepts, phrases, phraseConcepts }: Lexicon): Mention[] {
  const { units } = clause;
  const mentions: Mention[] = [];
  units.forEach((first, start) => {
    let phrase = EMPTY_HASH;
    units.slice(start, start + MAX_PHRASE_UNITS).forEach((unit, offset) => {
      phrase = extendHash(phrase, unit.text);
      if (!mayMatch(first, offset + 1)) return;
      const leads = unit.hangul ? units.length - start - offset <= 5 : start === 0;
      for (let at = positionOf(phrases, phrase); phrases[at] === phrase; at++) {
        const concept = concepts[phraseConcepts[at] ?? -1];
        if (concept) mentions.push({ concept, phrase, clause, leads });
      }
    });
  });
  return mentions;
}

/** Korean compounds are often written solid, but two syllables inside a word match by accident. */
function mayMatch(first: Unit, length: number): boolean {
  return first.startsWord || length >= 3;
}
