import { type Document, isAlias, isCollection, isMap, isNode, isPair, isScalar, type Node } from 'yaml';
import { MAX_DEPTH } from './document.ts';

/** In characters, with every alias written out. */
const MAX_EXPANDED = 8 * 1024 * 1024;

export interface YamlProblem {
  readonly offset: number;
  readonly problem: string;
  readonly fix: string;
}

interface Extent {
  readonly size: number;
  readonly depth: number;
}

/**
 * What valid YAML may still hold that no reader should be given, found in one pass. Unless `foreign`, that includes
 * a repeated key, and a tag: YAML would read `! grep x` as `grep x`.
 */
export function findYamlProblem(tree: Document.Parsed, foreign: boolean): YamlProblem | null {
  /** Null while the anchor's own value is being read. */
  const anchors = new Map<string, Extent | null>();
  let found: YamlProblem | null = null;
  const refuse = (node: Node, problem: string, fix: string): void => {
    found ??= { offset: node.range?.[0] ?? 0, problem, fix };
  };

  function checkKeys(node: Node): void {
    const seen = new Set<string>();
    for (const { key } of isMap(node) ? node.items : []) {
      if (!isScalar(key) || typeof key.value === 'symbol') continue;
      const name = String(key.value);
      if (seen.has(name)) refuse(key, `the key "${name}" appears twice.`, 'Keep one of them.');
      seen.add(name);
    }
  }

  function measure(node: unknown): Extent {
    if (found || !isNode(node)) return { size: 1, depth: 0 };
    if (isAlias(node)) {
      const target = anchors.get(node.source);
      if (target === undefined)
        refuse(node, `*${node.source} is an alias of nothing.`, 'Quote a value that starts with *.');
      if (target === null) refuse(node, `*${node.source} stands inside its own anchor.`, 'Remove it.');
      return target ?? { size: 1, depth: 0 };
    }
    if (!foreign) {
      if (node.tag?.startsWith('!'))
        refuse(node, 'YAML takes a leading ! for a tag, and drops it.', 'Put the value in quotes.');
      checkKeys(node);
    }
    if (node.anchor) anchors.set(node.anchor, null);
    let [size, depth] = [1 + (isScalar(node) ? (node.source?.length ?? 0) : 0), 0];
    for (const item of isCollection(node) ? node.items : []) {
      for (const part of (isPair(item) ? [item.key, item.value] : [item]).map(measure)) {
        size += part.size;
        depth = Math.max(depth, part.depth + 1);
      }
    }
    if (size > MAX_EXPANDED) refuse(node, 'its aliases expand to more than 8 MB.', 'Use fewer.');
    if (depth > MAX_DEPTH) refuse(node, `nested deeper than ${MAX_DEPTH} levels.`, 'Flatten it.');
    if (node.anchor) anchors.set(node.anchor, { size, depth });
    return { size, depth };
  }

  measure(tree.contents);
  return found;
}
