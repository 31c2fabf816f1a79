import { hermesHome } from '../../hermes/home.ts';
import { readSessionStore } from '../../hermes/session-store.ts';
import { headingOf } from './briefing.ts';

const BUSY_TIMEOUT_MS = 200;
/** Null for a session with no stored message. `api_content` is a message as it went to the model. */
const HOLDS_TEXT = `SELECT max(instr(coalesce(api_content, content, ''), ?) > 0) AS holds
  FROM messages WHERE session_id = ? AND role = 'user' AND active = 1`;

/**
 * Tells whether a conversation still holds a skill. Hermes's session store is the authority, as it follows resume,
 * undo and compression. Its schema is private, so where it cannot answer, what this process sent counts instead.
 */
export class SentSkills {
  private readonly sentHere = new Map<string, Set<string>>();

  has(session: string, name: string): boolean {
    return this.askHermes(session, name) ?? this.sentHere.get(session)?.has(name) ?? false;
  }

  add(session: string, names: readonly string[]): void {
    this.sentHere.set(session, new Set([...(this.sentHere.get(session) ?? []), ...names]));
  }

  private askHermes(session: string, name: string): boolean | undefined {
    try {
      const rows = readSessionStore(hermesHome(), BUSY_TIMEOUT_MS, (db) =>
        db.prepare(HOLDS_TEXT).all(headingOf(name), session),
      );
      const holds = (rows as [{ holds: number | null }] | null)?.[0].holds ?? null;
      return holds === null ? undefined : holds === 1;
    } catch {
      return undefined;
    }
  }
}
