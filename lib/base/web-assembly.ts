export interface WasmMemory {
  readonly buffer: ArrayBuffer;
  grow(pages: number): void;
}

/** Node's types leave it to the DOM's. */
declare const WebAssembly: {
  Module: new (bytes: Buffer) => object;
  Instance: new (module: object, imports: object) => { exports: unknown };
};

const modules = new Map<string, object>();

/** A new instance of a module, which is compiled once for each thread. */
export function instantiate<Calls>(base64: string, imports: object = {}): Calls & { readonly memory: WasmMemory } {
  const module = modules.get(base64) ?? new WebAssembly.Module(Buffer.from(base64, 'base64'));
  modules.set(base64, module);
  return new WebAssembly.Instance(module, imports).exports as Calls & { readonly memory: WasmMemory };
}
