import { statePath } from '../../../base/paths.ts';
import { isReadable } from '../../embeddings/embedder.ts';
import { MeaningIndex } from '../../embeddings/meaning-index.ts';
import type { SkillText } from './text-match.ts';

let last: { readonly identity: string; readonly index: MeaningIndex } | undefined;

/** The meanings of skills that have no examples, in their order. It is made again only when they change. */
export function descriptionIndex(skills: readonly SkillText[]): MeaningIndex {
  const descriptions = skills.map(({ description }) => description);
  const identity = JSON.stringify([statePath(), descriptions]);
  if (last?.identity !== identity) {
    last?.index.close();
    const texts = descriptions.map((text) => (isReadable(text) ? text : ''));
    last = { identity, index: new MeaningIndex('skills', texts) };
  }
  return last.index;
}
