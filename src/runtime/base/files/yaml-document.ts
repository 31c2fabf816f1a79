import { CST, type Document, isMap, isNode, isScalar, Lexer, Parser, parseDocument } from 'yaml';
import { describeError, InputError } from '../errors.ts';
import { type FieldPath, MAX_DEPTH, placeAt, type SourceDocument, syntaxError } from './document.ts';
import { findYamlProblem } from './yaml-checks.ts';

/** The library finds each alias by a search through all that came before it. */
const MAX_ALIASES = 2000;
/** Values, marks and runs of space. The library takes some hundred bytes of memory for each. */
const MAX_TOKENS = 300_000;

export interface YamlDocument extends SourceDocument {
  readonly tree: Document.Parsed;
}

/** YAML, and so JSON too. `repeatedKeys` is for other programs' formats: the last of two equal keys wins, and tags pass. */
export function parseYamlDocument(text: string, name: string, { repeatedKeys = false } = {}): YamlDocument {
  checkExtent(text, name);
  // The library's own check of keys takes quadratic time.
  const tree = parseDocument(text, { uniqueKeys: false, merge: true, prettyErrors: false, logLevel: 'error' });
  const [error] = tree.errors;
  if (error?.code === 'MULTIPLE_DOCS') {
    throw new InputError(`${placeAt(name, text, error.pos[0])}: a second document begins here.`, 'Remove that line.');
  }
  if (error) {
    throw syntaxError(
      name,
      text,
      error.pos[0],
      `not valid YAML: ${error.message}`,
      'Check the indentation and quotes there; indent with spaces.',
    );
  }
  const found = findYamlProblem(tree, repeatedKeys);
  if (found) throw new InputError(`${placeAt(name, text, found.offset)}: ${found.problem}`, found.fix);
  try {
    return { name, text, tree, value: tree.toJS({ maxAliasCount: -1 }), offsetOf: (path) => offsetOf(tree, path) };
  } catch (cause) {
    throw new InputError(`${name}: not valid YAML: ${describeError(cause)}`, 'Quote values that start with * or &.');
  }
}

/** Runs on the parser's own stack, before the passes that deep nesting would overflow and a flood would exhaust. */
function checkExtent(text: string, name: string): void {
  const parser = new Parser();
  const refuse = (problem: string, fix: string): never => {
    throw new InputError(`${placeAt(name, text, parser.offset)}: ${problem}`, fix);
  };
  let [tokens, aliases, previous] = [0, 0, ''];
  for (const token of new Lexer().lex(text)) {
    for (const _ of parser.next(token));
    if (token[0] === '*' && previous !== CST.SCALAR) aliases++;
    previous = token;
    if (parser.stack.length > MAX_DEPTH + 2) refuse(`nested deeper than ${MAX_DEPTH} levels.`, 'Flatten it.');
    if (aliases > MAX_ALIASES) refuse(`more than ${MAX_ALIASES} aliases.`, 'Use fewer.');
    if (++tokens > MAX_TOKENS) refuse(`more than ${MAX_TOKENS} YAML tokens.`, 'Split it; a plan may be JSON instead.');
  }
}

function offsetOf(tree: Document.Parsed, path: FieldPath): number {
  for (let length = path.length; length > 0; length--) {
    const parent = tree.getIn(path.slice(0, length - 1), true);
    const key = path[length - 1];
    const node = isMap(parent)
      ? parent.items.find((pair) => isScalar(pair.key) && String(pair.key.value) === key)?.key
      : tree.getIn(path.slice(0, length), true);
    if (isNode(node) && node.range) return node.range[0];
  }
  return 0;
}
