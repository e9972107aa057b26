import * as L from '../layout';
import { copy, setWord, word } from './memory';

// A section grows as a chain of blocks. Each block has the address of the next, where its bytes end, and then those.

const BLOCK_NEXT = 0;
const BLOCK_END = 1;
const BLOCK_HEAD = 8;
/** Whole vectors are copied. */
const BLOCK_SLACK = 16;

/** Where the next block goes. */
export let freeAt = 0;

export function allocateFrom(address: i32): void {
  freeAt = address;
}

/** Where a section goes on, with room for this many bytes. The caller then sets `SECTION_CURSOR`. */
export function roomIn(section: i32, bytes: i32): i32 {
  const cursor = word(section, L.SECTION_CURSOR);
  return cursor + bytes <= word(section, L.SECTION_LIMIT) ? cursor : addBlock(section, bytes);
}

function addBlock(section: i32, bytes: i32): i32 {
  const block = freeAt;
  const last = word(section, L.SECTION_LAST_BLOCK);
  freeAt += max(L.SECTION_BLOCK_BYTES, (BLOCK_HEAD + bytes + BLOCK_SLACK + 15) & ~15);
  if (last === 0) setWord(section, L.SECTION_FIRST_BLOCK, block);
  else {
    setWord(last, BLOCK_NEXT, block);
    setWord(last, BLOCK_END, word(section, L.SECTION_CURSOR));
  }
  setWord(block, BLOCK_NEXT, 0);
  setWord(section, L.SECTION_LAST_BLOCK, block);
  setWord(section, L.SECTION_LIMIT, freeAt - BLOCK_SLACK);
  return block + BLOCK_HEAD;
}

/** Copies a section's bytes to `out`, and returns their end. */
export function joinSection(section: i32, out: i32): i32 {
  let end = out;
  for (let block = word(section, L.SECTION_FIRST_BLOCK); block !== 0; block = word(block, BLOCK_NEXT)) {
    const blockEnd = word(block, BLOCK_NEXT) === 0 ? word(section, L.SECTION_CURSOR) : word(block, BLOCK_END);
    end = copy(block + BLOCK_HEAD, blockEnd - block - BLOCK_HEAD, end);
  }
  return end;
}
