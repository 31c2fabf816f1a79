import { chmodSync, statSync } from 'node:fs';
import Database from 'libsql';
import { describeError } from '../../base/errors.ts';
import { EventLog } from '../../base/event-log.ts';
import { statePath } from '../../base/paths.ts';
import { readFootprints } from '../../hermes/footprint.ts';
import { type Finding, fail, mendable, ok } from './check.ts';

export function checkStore(): Finding {
  const path = statePath('events.db');
  const log = new EventLog();
  try {
    const damage = damageIn(path);
    if (damage)
      return fail(`${path} is damaged: ${damage}`, 'Move it aside; omh starts a new one. Branches and memory stay.');
    const stream = `doctor:${process.pid}`;
    log.append(stream, { type: 'written' });
    log.remove(stream);
  } finally {
    log.close();
  }
  readFootprints();
  if ((statSync(statePath()).mode & 0o077) === 0) return ok(`${path} is sound, private and takes a write`);
  const mend = { path: statePath(), what: 'make it private', apply: () => chmodSync(statePath(), 0o700) };
  return mendable('warn', `Other users can look into ${statePath()}, which holds transcripts and memory.`, [mend]);
}

function damageIn(path: string): string | null {
  const db = new Database(path);
  try {
    db.exec('PRAGMA busy_timeout = 15000');
    const [row] = db.prepare('PRAGMA quick_check(1)').all() as { quick_check: string }[];
    return row?.quick_check === 'ok' ? null : String(row?.quick_check);
  } catch (error) {
    return describeError(error);
  } finally {
    db.close();
  }
}
