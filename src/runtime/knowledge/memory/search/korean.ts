const PARTICLE =
  '(?:들)?(?:에서부터|으로부터|이라는|이라고|에게서|에서|에게|한테|으로|부터|까지|마다|보다|처럼|이랑|이나|라는|라고|밖에|끼리|[에로와과랑만])?(?:은|는|이|가|을|를|의|도|만|엔|선)?';
const COPULA =
  '(?:입니다|입니까|이에요|예요|이다|이야|이고|이며|이라|이면|이지|인가요?|인지|인데|이었\\S*|였\\S*|다|야|임)';
/** 하다, 되다 and 시키다 make a verb of the noun before them. */
const LIGHT_VERB =
  '(?:[하해했합되돼됐됩][가-힣]*|[한할된될](?:다|다고|다면|까|까요|지|때|래|게)?|함|됨|시[키켜킨킬][가-힣]*)';
const ENDING = new RegExp(`^(?:${PARTICLE}|${COPULA}|${LIGHT_VERB})$`);
const VERB_ENDING = /(?<=..)(?:습니다|습니까|는다|나요|어요|아요|세요|어야|아야|으면|려면|는지|는데|어서|지만|도록)$/;

/** Whether this is only what Korean hangs on a noun. */
export const isEnding = (text: string): boolean => ENDING.test(text);

/** The word without its particles or verb ending. A longer word keeps two syllables, unless the particle is sure. */
export function stripEnding(word: string): string {
  if (/^.(?:[은는을를에]|에서|으로|에는)$/.test(word)) return word.charAt(0);
  for (let length = 2; length < word.length; length++) {
    if (isEnding(word.slice(length))) return word.slice(0, length);
  }
  return word.replace(VERB_ENDING, '');
}

const FIRST_SYLLABLE = 0xac00;
const FINALS = 28;
const VOWELS = 21;

/** 지운 and 지울 are 지우 with an ending inside the last syllable. */
export function withoutFinal(text: string): string {
  const code = text.charCodeAt(text.length - 1);
  const final = (code - FIRST_SYLLABLE) % FINALS;
  return 'ㄴㄹㅁㅂㅆ'.includes(FINAL_LETTERS.charAt(final))
    ? text.slice(0, -1) + String.fromCharCode(code - final)
    : text;
}

const FINAL_LETTERS = '-ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ';
const INITIAL_SOUNDS = 'ggndtlmbpss-jjjktph';
const FINAL_SOUNDS = '-kkknnntllllllllmppttnttktp-';
const SPELLINGS: readonly (readonly [RegExp, string])[] = [
  [/[ts]ion/g, 'sn'],
  [/ture/g, 'j'],
  [/gh|(?<=[aeiou])r(?![aeiouy])|re$/g, ''],
  [/t?ch|z|d?g(?=[ey])/g, 'j'],
  [/th|sh|c(?=[eiy])/g, 's'],
  [/ph|f/g, 'p'],
  [/x/g, 'ks'],
  [/[cq]/g, 'k'],
  [/ng(?![aeiou])|(?<=w)h/g, 'n'],
  [/v/g, 'b'],
  [/r/g, 'l'],
];

/** The consonants that a word is spoken with. They agree for 카프카 and Kafka, so a borrowed name needs no entry. */
export function soundOf(word: string): string {
  const sounds = /^[가-힣]/.test(word)
    ? [...word]
        .map((syllable) => syllable.charCodeAt(0) - FIRST_SYLLABLE)
        .map((code) => INITIAL_SOUNDS.charAt(code / (FINALS * VOWELS)) + FINAL_SOUNDS.charAt(code % FINALS))
        .join('')
    : SPELLINGS.reduce((text, [spelling, sound]) => text.replace(spelling, sound), word);
  return sounds.replace(/[aeiouwy-]/g, '').replace(/(.)\1+/g, '$1');
}
