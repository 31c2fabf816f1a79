import { readFileSync } from 'node:fs';
import { packagePath } from '../../../base/paths.ts';

/** The widest row, and a cache line more so that rows do not evict each other. kernels.wat has it built in. */
export const ROW_BYTES = 4 * 1536 + 64;
const PAGE_BYTES = 65_536;

/** The exports of kernels.wat. Rows and vectors are addresses, and a count is at least 1. */
export interface Kernels {
  /** Lays out a matrix of bytes for `multiply`. */
  pack(from: number, to: number, inputs: number, outputs: number): void;
  /** Rounds a row to 16-bit integers, and returns what one step of them is worth. */
  quantise(from: number, width: number, to: number): number;
  /** Four quantised rows times a packed matrix, as 32-bit integers. */
  multiply(rows: number, weights: number, inputs: number, outputs: number, to: number): void;
  /** Turns a row of `multiply` into floats, by the row's step and each column's, and adds the bias. */
  dequantise(row: number, width: number, step: number, steps: number, bias: number): void;
  gelu(row: number, width: number): void;
  /** A residual connection and a layer norm, in place. */
  addAndNormalise(row: number, other: number, width: number, gain: number, bias: number): void;
  /** The dot product of a vector with each row. */
  dots(vector: number, width: number, rows: number, stride: number, count: number, to: number): void;
  /** The same for a quantised vector and rows of bytes, times `scale`. */
  byteDots(vector: number, width: number, rows: number, stride: number, count: number, to: number, scale: number): void;
  /** The sum of the rows, each times its share. */
  mix(shares: number, width: number, rows: number, stride: number, count: number, to: number): void;
}

/** Node's type declarations leave this global out. */
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Memory: new (pages: { initial: number }) => { buffer: ArrayBuffer };
  Instance: new (module: object, imports: object) => { exports: Kernels };
};

let compiled: object | undefined;

/** The kernels with a memory of their own. Pages that are never touched cost nothing. */
export function kernelsWith(bytes: number): { kernels: Kernels; buffer: ArrayBuffer } {
  compiled ??= new WebAssembly.Module(readFileSync(packagePath('dist', 'kernels.wasm')));
  const memory = new WebAssembly.Memory({ initial: Math.ceil(bytes / PAGE_BYTES) });
  return { kernels: new WebAssembly.Instance(compiled, { host: { memory } }).exports, buffer: memory.buffer };
}
