import { writeSync } from 'node:fs';
import { errorCode } from '../../runtime/base/errors.ts';

/** Writes to the real terminal before returning, so a slow terminal slows the child down as it would without omh. */
export function writeToTerminal(data: string): void {
  const bytes = Buffer.from(data);
  for (let written = 0; written < bytes.length; ) {
    try {
      written += writeSync(1, bytes, written);
    } catch (error) {
      if (errorCode(error) !== 'EAGAIN') return; // The terminal is gone, and its hang-up is on the way.
    }
  }
}
