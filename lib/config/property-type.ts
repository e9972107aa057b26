const PROPERTY_TYPE =
  /^(bool|int(8|16|32|64)?|float|double|string|fixed_string\(\d+\)|date|time|datetime|timestamp|duration|geography(\((point|linestring|polygon)\))?)$/;

/** The type as DESCRIBE spells it. Undefined if there is no such type, and empty if none is written. */
export function readPropertyType(written: string): string | undefined {
  const type = written.toLowerCase().replaceAll(' ', '');
  if (type === '') return type;
  return PROPERTY_TYPE.test(type) ? type.replace(/^int$/, 'int64') : undefined;
}

/** `geography(linestring)` is not one, for all its name. */
export function isTextType(type: string): boolean {
  return /^(fixed_)?string/.test(type);
}
