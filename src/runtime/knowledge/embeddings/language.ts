const wordSet = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

const ENGLISH = wordSet('the and of to is are it this that for with on my we i you be not from how what why');
/** Common in other languages of the Latin script, and rare in English. */
const FOREIGN =
  wordSet(`de la le les des du une est et pas pour dans avec sur nous je que qui el los las una es por para
  con del se en cuando como uma com em nao di che il sono della der das und ist nicht ein eine mit wir ich
  wird werden auf den dem zu wie het een niet voor och att inte nie jest na yang dan tidak untuk ini bir bu`);

/** The model knows only English. To it, any two texts of another language look alike. */
export function isEnglish(text: string): boolean {
  const words = text.toLowerCase().match(/[\p{L}\p{M}]+/gu) ?? [];
  const count = (holds: (word: string) => boolean): number => words.filter(holds).length;
  const foreign = count((word) => FOREIGN.has(word) || /[^a-z]/.test(word));
  return words.length > 0 && 2 * foreign <= count((word) => ENGLISH.has(word));
}
