import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Sandbox } from '../../support/sandbox.ts';

const FIXTURES = join(import.meta.dirname, '..', '..', 'fixtures', 'routing');

/** One file of each format that the Python original writes, by name. */
export const ORIGINAL_FILES: Record<string, string> = Object.fromEntries(
  readdirSync(FIXTURES).map((name) => [name, readFileSync(join(FIXTURES, name), 'utf8')]),
);

export const routingPath = (box: Sandbox, name: string): string => join(box.omhHome, 'routing', name);

/** Writes files into `routing/`. An object is written as JSON. */
export function writeRouting(box: Sandbox, files: Record<string, string | Uint8Array | object>): void {
  for (const [name, content] of Object.entries(files)) {
    const isRaw = typeof content === 'string' || content instanceof Uint8Array;
    box.write({ [routingPath(box, name)]: isRaw ? content : JSON.stringify(content) });
  }
}

export function writeHermesConfig(box: Sandbox, yaml: string): void {
  box.write({ [join(box.hermesHome, 'config.yaml')]: yaml });
}
