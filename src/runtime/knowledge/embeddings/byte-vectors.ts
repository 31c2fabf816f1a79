import { kernelsWith } from './bert/kernels.ts';
import { DIMENSIONS } from './model-files.ts';

const BATCH = 256;
const MAX_STRIDE = 512;
/** Addresses in the kernels' memory. */
const AT = { vector: 0, quantised: 4 * DIMENSIONS, products: 6 * DIMENSIONS, rows: 6 * DIMENSIONS + 4 * BATCH };

let workspace: ReturnType<typeof kernelsWith> | undefined;

/** The dot product of a vector with each row of bytes. A row starts every `stride` bytes, and its steps are `step`. */
export function dotsWithRows(vector: Float32Array, rows: Int8Array, step: number, stride = DIMENSIONS): Float32Array {
  workspace ??= kernelsWith(AT.rows + BATCH * MAX_STRIDE);
  const { kernels, buffer } = workspace;
  new Float32Array(buffer).set(vector);
  const scale = step * kernels.quantise(AT.vector, DIMENSIONS, AT.quantised);
  const dots = new Float32Array(rows.length / stride);
  for (let first = 0; first < dots.length; first += BATCH) {
    const count = Math.min(BATCH, dots.length - first);
    new Int8Array(buffer).set(rows.subarray(first * stride, (first + count) * stride), AT.rows);
    kernels.byteDots(AT.quantised, DIMENSIONS, AT.rows, stride, count, AT.products, scale);
    dots.set(new Float32Array(buffer, AT.products, count), first);
  }
  return dots;
}
