import { distance } from 'fastest-levenshtein';
import * as z from 'zod';
import { InputError } from '../runtime/base/errors.ts';
import { fieldError, type SourceDocument, validate } from '../runtime/base/files/document.ts';
import { readUserText } from '../runtime/base/files/user-text.ts';
import { parseYamlDocument } from '../runtime/base/files/yaml-document.ts';
import { HEX_COLOUR, ROLE_KEYS } from './palette.ts';

const MAX_SKIN_BYTES = 256 * 1024;
const ROLE_KEY_NAMES: readonly string[] = Object.values(ROLE_KEYS);

const colour = z.preprocess(
  (value) => (typeof value === 'string' ? value.trim().replace(/^#(\w)(\w)(\w)$/, '#$1$1$2$2$3$3') : value),
  z.string('must be a colour in quotes, such as "#00CED1"; without them, # starts a comment.'),
);

/** Hermes's own skin format. Whatever else it holds is for Hermes to read. */
const skinSchema = z.looseObject({
  description: z
    .unknown()
    .optional()
    .transform((text) => String(text ?? '')),
  colors: z.record(z.string(), colour).default({}),
  branding: z.record(z.string(), z.unknown()).nullish(),
});

export type Skin = z.infer<typeof skinSchema>;

export function loadSkin(path: string): Skin {
  const text = readUserText(path, MAX_SKIN_BYTES);
  if (!text?.trim())
    throw new InputError(`${path} is empty.`, 'Give it a `colors:` section, as the shipped skins have.');
  const document = parseYamlDocument(text, path);
  const skin = validate(document, skinSchema);
  refuseNearMisses(document, [], Object.keys(skin), ['colors', 'branding']);
  refuseNearMisses(document, ['colors'], Object.keys(skin.colors), ROLE_KEY_NAMES);
  const wrong = ROLE_KEY_NAMES.find((key) => key in skin.colors && !HEX_COLOUR.test(skin.colors[key] ?? ''));
  if (wrong) throw fieldError(document, ['colors', wrong], 'is not a colour.', 'Write it as "#RRGGBB".');
  return skin;
}

/** Hermes adds keys with each release, so only one that looks like a slip of the pen is an error. */
function refuseNearMisses(document: SourceDocument, path: string[], keys: string[], known: readonly string[]): void {
  for (const key of keys.filter((each) => !known.includes(each))) {
    const meant = known.find((each) => distance(key.toLowerCase().trim(), each) <= 1);
    if (meant) throw fieldError(document, [...path, key], 'unknown key.', `Did you mean "${meant}"?`);
  }
}
