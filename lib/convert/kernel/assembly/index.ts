export { countFitting, gatherText, listKept, sortOrder } from './arrange';
export { convertRows } from './convert';
export { fileKeys } from './file-keys';
export { findDoubts, linkEntries, markOrphans, readEntries } from './group-keys';
export { keepWrites, sumWords } from './keep';
export { joinSection } from './sections';
export { skipRows } from './skip';

/** Memory from here on is the caller's to lay out. */
export function heapStart(): i32 {
  return i32(__heap_base);
}
