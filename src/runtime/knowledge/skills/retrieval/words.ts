const WORD = /[a-z][a-z0-9]*(?:\+\+|#)?|[가-힣]+|[0-9][a-z0-9]*|[^\P{L}a-z가-힣]+/gu;
const NEGATION = /(?:\b(?:ca|wo))?n't\b/g;
const CONTRACTION = /\b'(?:s|d|m|ll|re|ve)\b/g;
const MAX_WORD = 32;
/** One number is as good as another, unless it may be an HTTP status or a graphics card. */
const QUANTITY = /^(?![2-5]\d\d$|[345]0[6-9]0$)(?:\d+|0x[\da-f]+)$/;

const FUNCTION_WORDS = new Set(
  `a about after all also am an and any are as at be been before being but by can could did do does for from get
  got had has have he her here his how i if in into is it its just let like me more my need no not of on one
  only or our out please she should so some than that the their them then there these they this those to too up us use
  want was we were what when where which while who why will with would you your`.split(/\s+/),
);

export const isKorean = (word: string): boolean => word >= '가' && word < '\ud7a4';

export const isFunctionWord = (word: string): boolean => FUNCTION_WORDS.has(word);

/** Lower-case runs of one script, so that `React에서` is two words. */
export function wordsOf(text: string): string[] {
  const plain = text.normalize('NFKC').toLowerCase().replaceAll('’', "'");
  const words = plain.replace(NEGATION, ' not').replace(CONTRACTION, '').match(WORD) ?? [];
  return words.map((word) => (QUANTITY.test(word) ? '0' : word.slice(0, MAX_WORD)));
}

/** Takes the inflection off an English word. Character n-grams catch what this leaves. */
export function stemOf(word: string): string {
  if (word.length < 4 || word > '{') return word;
  const singular = word.replace(/(..)ie[sd]$/, '$1y').replace(/([^sui])s$/, '$1');
  const bare = singular.replace(/^(.*[aeiouy].*?)(?:ing|(?<!e)ed)$/, (whole, stem) => (stem.length > 2 ? stem : whole));
  return bare.replace(/(...)e$/, '$1').replace(/(..)([^aeiousl\d+])\2$/, '$1$2');
}
