import { hermesHome } from '../../../hermes/home.ts';
import { readSessionStore } from '../../../hermes/session-store.ts';
import { wordingOf } from '../claim.ts';
import { PACK_HEADING } from '../pack.ts';

/** What a pack puts around a record. */
const DECORATION = /(?:^|\s)(?:- )?\[m[a-z\d]{7}\]| \((?:overdue|stale): [^)]*\)/g;
const SELF_DESCRIPTION = /^you are (?:hermes|claude|codex|an? [\w ,-]{0,40}\b(?:assistant|agent))\b/i;
/** A shorter sentence could be in the system prompt by chance. */
const MIN_QUOTED_LENGTH = 16;

/** The text without the sentences that the agent only read: recalled records, and its own system prompt. */
export function withoutEchoes(text: string, session: string | null, records: readonly { text: string }[]): string {
  const sentences = sentencesOf(text.replace(PACK_HEADING, '').replace(DECORATION, '\n'));
  const prompted = quotedFromPrompt(sentences, session);
  const fresh = sentences.filter((sentence) => !SELF_DESCRIPTION.test(sentence) && !prompted.has(sentence));
  const recalled = new Set(records.flatMap((record) => sentencesOf(record.text).map(wordingOf)));
  // With anything new in it, the known sentences stay: the new one may make no sense alone.
  if (fresh.some((sentence) => !recalled.has(wordingOf(sentence)))) return fresh.join(' ');
  return records.find((record) => wordingOf(text).includes(wordingOf(record.text)))?.text ?? '';
}

const sentencesOf = (text: string): string[] => text.split(/(?<=[.!?。])\s+|\n/).flatMap((each) => each.trim() || []);

/**
 * Asks Hermes's database which sentences are in the session's system prompt, or the latest session's.
 * The prompt, which holds Hermes's own memory, stays in there.
 */
function quotedFromPrompt(sentences: readonly string[], session: string | null): Set<string> {
  try {
    const quoted = readSessionStore(hermesHome(), 1000, (db) => {
      // Later versions of Hermes keep each prompt once, in a table of its own.
      const shared = db.prepare("SELECT 1 FROM sqlite_master WHERE name = 'system_prompts'").all().length > 0;
      const prompt = shared
        ? 'coalesce(system_prompt, (SELECT prompt FROM system_prompts WHERE hash = system_prompt_hash))'
        : 'system_prompt';
      const holds = db.prepare(
        `SELECT instr(replace(replace(prompt, char(10), ' '), '  ', ' '), ?) AS place FROM
       (SELECT ${prompt} AS prompt FROM sessions WHERE id = coalesce(?, id) ORDER BY started_at DESC LIMIT 1)`,
      );
      const isQuoted = (sentence: string): boolean =>
        (holds.all(sentence.replace(/[.!?]$/, ''), session) as { place: number | null }[]).some(({ place }) => place);
      return sentences.filter((sentence) => sentence.length >= MIN_QUOTED_LENGTH && isQuoted(sentence));
    });
    return new Set(quoted);
  } catch {
    // The tables are private to Hermes. Without them an echo costs one card, which a person can refuse.
    return new Set();
  }
}
