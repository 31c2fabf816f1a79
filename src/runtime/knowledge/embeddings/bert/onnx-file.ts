import { fstatSync, openSync, readSync } from 'node:fs';

/** Field numbers in onnx.proto. */
const MODEL_GRAPH = 7;
const GRAPH_INITIALIZER = 5;
const TENSOR = { floats: 4, name: 8, raw: 9 };

interface Span {
  readonly start: number;
  readonly end: number;
}

/** The tensors of an ONNX file, read only as far as they are asked for. The file stays open. */
export class OnnxFile {
  private readonly file: number;
  private readonly tensors = new Map<string, Span>();

  constructor(path: string) {
    this.file = openSync(path, 'r');
    const [graph] = this.fieldsOf({ start: 0, end: fstatSync(this.file).size }).get(MODEL_GRAPH) ?? [];
    for (const tensor of (graph && this.fieldsOf(graph).get(GRAPH_INITIALIZER)) ?? []) {
      const fields = this.fieldsOf(tensor);
      const [name] = fields.get(TENSOR.name) ?? [];
      const [data] = fields.get(TENSOR.raw) ?? fields.get(TENSOR.floats) ?? [];
      if (!name || !data) continue;
      const text = Buffer.alloc(name.end - name.start);
      readSync(this.file, text, 0, text.length, name.start);
      this.tensors.set(text.toString(), data);
    }
  }

  /** In the file's order. */
  get names(): string[] {
    return [...this.tensors.keys()];
  }

  /** Fills `into` with a tensor's bytes, from `offset` on. */
  read<View extends NodeJS.ArrayBufferView>(name: string, into: View, offset = 0): View {
    const span = this.tensors.get(name);
    if (!span || span.start + offset + into.byteLength > span.end) throw new Error(`It lacks the tensor ${name}.`);
    readSync(this.file, into, 0, into.byteLength, span.start + offset);
    return into;
  }

  /** Where each string, array and inner message of a protobuf message lies, by its field number. */
  private fieldsOf({ start, end }: Span): Map<number, Span[]> {
    const fields = new Map<number, Span[]>();
    const head = Buffer.alloc(20);
    let used = 0;
    const varint = (): number => {
      const byte = head.readUInt8(used++);
      return byte < 128 ? byte : byte - 128 + 128 * varint();
    };
    for (let at = start; at < end; ) {
      readSync(this.file, head, 0, head.length, at);
      used = 0;
      const [tag, value] = [varint(), varint()];
      at += used;
      if (tag % 8 === 0) continue;
      if (tag % 8 !== 2 || at + value > end) throw new Error('It is not an ONNX file.');
      if (!fields.has(tag >> 3)) fields.set(tag >> 3, []);
      fields.get(tag >> 3)?.push({ start: at, end: at + value });
      at += value;
    }
    return fields;
  }
}
