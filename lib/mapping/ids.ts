import { type IdMapping, type IdOptions, isPlain, type MappedValue, type Mapping } from '../config/model.ts';

export function idsOf<C>(mapping: Mapping<C>): IdMapping<C>[] {
  return mapping.kind === 'vertex' ? [mapping.id] : [mapping.src, mapping.dst];
}

export function withIds<C, M extends Mapping<C>>(mapping: M, change: (id: IdMapping<C>) => IdMapping<C>): M {
  const own: Mapping<C> = mapping;
  return {
    ...mapping,
    ...(own.kind === 'vertex' ? { id: change(own.id) } : { src: change(own.src), dst: change(own.dst) }),
  };
}

/** The key as the file has it, and what makes an id of it. This undoes `idTransforms`. */
export function splitId<C>({
  type: _type,
  keepAs: _keepAs,
  exact: _exact,
  spellings: _spellings,
  nullValue: _nullValue,
  isOptional: _isOptional,
  ...value
}: IdMapping<C>): IdOptions & { key: MappedValue<C> } {
  const transforms = [...value.transforms];
  const name = transforms.at(-1)?.name;
  const call = name === 'hash' || name === 'uuid' ? name : undefined;
  if (call) transforms.pop();
  const last = transforms.at(-1);
  const prefix = last?.name === 'idPrefix' ? last.prefix : undefined;
  if (prefix) transforms.pop();
  return { key: { ...value, transforms }, prefix, function: call };
}

/** What an id's writer is given. That hashes in place, and the prefix of a plain key is one more part to copy. */
export function idText<C>(id: IdMapping<C>): { text: MappedValue<C>; isHashed: boolean } {
  const { key, prefix, function: call } = splitId(id);
  const isHashed = call === 'hash';
  if (prefix && call !== 'uuid' && isPlain(key))
    return { text: { ...key, parts: [{ text: prefix }, ...key.parts] }, isHashed };
  return { text: { ...key, transforms: isHashed ? id.transforms.slice(0, -1) : id.transforms }, isHashed };
}
