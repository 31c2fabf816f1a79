import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { statePath } from '../paths.ts';
import { DAY_MS } from '../time.ts';
import { writeJsonFile } from './json-file.ts';

const KEPT_DAYS = 7;

export const guardPath = (...parts: string[]): string => statePath('guards', ...parts);

export function writeRecord(path: string, record: object): void {
  writeJsonFile(path, { version: 1, ...record });
}

/** Null when it is missing, damaged or of a later version. Each record grants something, so that grants nothing. */
export function readRecord<Shape>(path: string): Shape | null {
  try {
    const record = JSON.parse(readFileSync(path, 'utf8'));
    return record.version === 1 ? record : null;
  } catch {
    return null;
  }
}

export function filesIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

export function removeOldFiles(folder: string): void {
  const oldest = Date.now() - KEPT_DAYS * DAY_MS;
  for (const path of filesIn(folder)) {
    if ((statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? oldest) < oldest) rmSync(path, { force: true });
  }
}
