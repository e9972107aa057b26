/** A job's id is its import, a time and, unless a schedule fired it, a token. */
export function jobId(importName: string, time: number, token?: string): string {
  const stamp = new Date(time).toISOString().replace(/[-:]|\.\d+/g, '');
  return [importName, stamp, token].filter(Boolean).join('-');
}

export function importOf(job: string): string {
  return job.replace(/-\d{8}T\d{6}Z(-[\da-f]+)?$/, '');
}
