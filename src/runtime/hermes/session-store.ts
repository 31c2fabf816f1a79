import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import Database from 'libsql';

export const sessionStorePath = (home: string): string => join(home, 'state.db');

/**
 * Lends Hermes's database of conversations, read-only. Null when there is none yet.
 * Its tables are private to Hermes, so every caller must be ready for `read` to throw.
 */
export function readSessionStore<T>(home: string, patienceMs: number, read: (db: Database.Database) => T): T | null {
  const path = sessionStorePath(home);
  if (!existsSync(path)) return null;
  const db = new Database(`${pathToFileURL(path)}?mode=ro`);
  try {
    db.exec(`PRAGMA busy_timeout = ${patienceMs}`);
    return read(db);
  } finally {
    db.close();
  }
}

// What Hermes's database says of one conversation. Compression may end a session and go on in a child of it.

const PATIENCE_MS = 250;

const FIRST_SESSION = `
  WITH RECURSIVE earlier(id, parent, started) AS (
    SELECT id, parent_session_id, started_at FROM sessions WHERE id = ?
    UNION SELECT s.id, s.parent_session_id, s.started_at FROM sessions s JOIN earlier ON s.id = earlier.parent
    WHERE s.end_reason = 'compression')
  SELECT id AS answer FROM earlier ORDER BY started LIMIT 1`;

const COUNTED_CALLS = `
  WITH RECURSIVE later(id, reason, calls) AS (
    SELECT id, end_reason, api_call_count FROM sessions WHERE id = ?
    UNION SELECT s.id, s.end_reason, s.api_call_count FROM sessions s JOIN later ON s.parent_session_id = later.id
    WHERE later.reason = 'compression')
  SELECT total(calls) AS answer FROM later`;

export const firstSessionOf = (home: string, session: string): string =>
  ask(home, FIRST_SESSION, session, session) ?? session;

/** The model calls that Hermes itself has counted. Null when its database does not say. */
export const countedCalls = (home: string, session: string): number | null => ask(home, COUNTED_CALLS, session, 0);

function ask<T>(home: string, query: string, session: string, whenNotStored: T): T | null {
  try {
    const rows = readSessionStore(home, PATIENCE_MS, (db) => db.prepare(query).all(session) as { answer: T }[]);
    return rows?.[0]?.answer ?? whenNotStored;
  } catch {
    return null;
  }
}
