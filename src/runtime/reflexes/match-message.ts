import { slotsIn } from './format/template.ts';

const MAX_MESSAGE = 300;
const POLITENESS = /^(?:(?:hey|hi|hello|please|pls|(?:can|could|would|will) you)[\s,]+)+/i;
const FILLER = new Set('a an the my our please pls thanks just now again quickly quick'.split(' '));
/** They turn an order into a question, which matters only where a reflex changes things. */
const ASKING = new Set(
  'is are s do does how what whats hows check show tell give me us of on for if whether'.split(' '),
);
const EDGE_PUNCTUATION = /^[\s"'`“‘¿¡(]+|[\s"'`”’?!.,:;)。？！]+$/g;

const isQuestion = (text: string): boolean => /[?？]\s*$/.test(text);

function tokensOf(text: string): string[] {
  const tight = text.normalize('NFKC').replace(/\{\{\s*(\w+)\s*\}\}/g, '{{$1}}');
  return tight
    .trim()
    .replace(POLITENESS, '')
    .split(/\s+|['’](?=s\b)/)
    .map((token) => token.replace(EDGE_PUNCTUATION, ''))
    .filter((token) => token && !FILLER.has(token.toLowerCase()));
}

/** The words that say what a message is about, in lower case and without plurals. */
export function subjectWords(text: string): string[] {
  const words = tokensOf(text).map((token) => token.toLowerCase());
  return [
    ...new Set(words.filter((word) => !ASKING.has(word)).map((word) => word.replace(/(?<=\p{L}{3})s$/u, ''))),
  ].sort();
}

/**
 * The inputs that the message gives, if it asks for exactly what the phrase asks for; otherwise null. One word more
 * and it is the agent's: a miss costs seconds, and a false match answers another question.
 */
export function matchMessage(phrase: string, message: string, onlyReads: boolean): Record<string, string> | null {
  if (message.length > MAX_MESSAGE) return null;
  // "Deploy the site?" wonders, where "can you deploy the site?" asks.
  if (!onlyReads && isQuestion(message) && !isQuestion(phrase) && !POLITENESS.test(message)) return null;
  if (onlyReads && slotsIn(phrase).length === 0) {
    const subject = subjectWords(phrase).join(' ');
    if (subject && subject === subjectWords(message).join(' ')) return {};
  }
  const [wanted, given] = [tokensOf(phrase), tokensOf(message)];
  if (wanted.length === 0 || wanted.length !== given.length) return null;
  const inputs: Record<string, string> = {};
  for (const [at, token] of given.entries()) {
    const [slot] = slotsIn(wanted[at] ?? '');
    if (slot) inputs[slot] = token;
    else if (token.toLowerCase() !== wanted[at]?.toLowerCase()) return null;
  }
  return inputs;
}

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
