/** A frame's columns of numbers, which travel as base64 doubles. */

export type Cells = Float64Array | string[];
export type Columns = Record<string, Cells>;

export function doubles(base64: string): Float64Array {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Float64Array(bytes.buffer);
}

export function packed(values: Float64Array): string {
  return btoa(Array.from(new Uint8Array(values.buffer), (byte) => String.fromCharCode(byte)).join(""));
}

export function columnsOf(series: Record<string, string | string[]> = {}): Columns {
  return Object.fromEntries(
    Object.entries(series).map(([name, sent]) => [name, typeof sent === "string" ? doubles(sent) : sent]),
  );
}
