/** The build of sql.js that carries its WebAssembly inside, and so fits in the one-file daemon. */
declare module 'sql.js/dist/sql-wasm-inline.js' {
  export { default } from 'sql.js';
}
