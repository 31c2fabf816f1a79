import { subjectWords } from './match-message.ts';

const NAME_WORDS = 3;

/** A name from the text's first words that mean something, with a number if `isTaken` says so. */
export function nameFrom(text: string, isTaken: (name: string) => boolean): string {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const telling = words.filter((word) => subjectWords(word).length > 0);
  const base = [...(telling.slice(0, NAME_WORDS).join('-') || 'routine')].slice(0, 40).join('');
  let name = base;
  for (let number = 2; isTaken(name); number++) name = `${base}-${number}`;
  return name;
}
