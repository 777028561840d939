/**
 * Keeping Pyodide off wasm-gc, which crashes the tab on iOS and iPadOS 18 (pyodide issues 5428 and 5670).
 *
 * Only two small modules of Pyodide's use it: the loader's marker for errors, and CPython's trampoline for calls.
 * Pyodide tries to compile each, and on a CompileError uses JavaScript that does the same job.
 */

const EXPORTS = ["Jsv_GetError_import", "trampoline_call"]; // one of each module's
const SMALL = 4096; // bytes: a library that merely imports one of those names is larger

/** An iPad calls itself a Mac, and a worker can't ask about a touch screen. So Safari on a Mac counts too. */
export function mayBeIos({ platform, userAgent }: Pick<Navigator, "platform" | "userAgent">): boolean {
  return /^iP/.test(platform) || (/^Mac/.test(platform) && !/(Chrome|Firefox)\//.test(userAgent));
}

function refuse(source: AllowSharedBufferSource): void {
  const text = source.byteLength < SMALL ? new TextDecoder().decode(source) : "";
  if (EXPORTS.some((name) => text.includes(name))) throw new WebAssembly.CompileError("wasm-gc is kept off.");
}

/** Make this worker refuse those two modules, as a browser without wasm-gc would. */
export function keepWasmGcOff(): void {
  const { compile, Module } = WebAssembly;
  WebAssembly.compile = async (source) => {
    refuse(source);
    return compile(source);
  };
  WebAssembly.Module = new Proxy(Module, {
    construct(_, [source]) {
      refuse(source);
      return new Module(source);
    },
  });
}
