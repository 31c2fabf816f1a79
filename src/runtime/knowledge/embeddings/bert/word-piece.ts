const MAX_WORD = 100;
/** BERT takes every ASCII symbol for punctuation, and each Chinese character for a word. */
const ALONE = String.raw`\p{P}!-\/:-@\[-\x60{-~\u3400-\u9fff`;
const WORD = new RegExp(`[${ALONE}]|[^\\s${ALONE}]+`, 'gu');
const DROPPED = /\p{Mn}|[^\P{C}\t\n\r]|\ufffd/gu;

/** BERT's uncased tokenizer. */
export class WordPiece {
  private readonly ids = new Map<string, number>();

  /** The vocabulary has a piece a line. */
  constructor(vocabulary: string) {
    vocabulary.split('\n').forEach((piece, id) => void this.ids.set(piece, id));
  }

  /** At most `limit` tokens, with the marks of start and end. A longer text keeps both of its ends. */
  tokensOf(text: string, limit: number): number[] {
    const words = text.toLowerCase().normalize('NFD').replace(DROPPED, '').match(WORD) ?? [];
    const tokens = [this.mark('CLS'), ...words.flatMap((word) => this.piecesOf(word)), this.mark('SEP')];
    tokens.splice(limit / 2, tokens.length - limit);
    return tokens;
  }

  private mark(name: string): number {
    return this.ids.get(`[${name}]`) ?? 0;
  }

  private piecesOf(word: string): number[] {
    if (word.length > MAX_WORD) return [this.mark('UNK')];
    const pieces: number[] = [];
    for (let start = 0, end = word.length; start < word.length; end--) {
      if (end === start) return [this.mark('UNK')];
      const id = this.ids.get((start > 0 ? '##' : '') + word.slice(start, end));
      if (id === undefined) continue;
      pieces.push(id);
      [start, end] = [end, word.length + 1];
    }
    return pieces;
  }
}
