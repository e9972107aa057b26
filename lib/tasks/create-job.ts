import { jobOptionsOf, narrowRequest } from '../job/options.ts';
import type { JobRequest } from '../job/plan.ts';
import { LEDGER_FORMAT_VERSION } from '../job/state.ts';
import type { Host } from './host.ts';
import { JobLedger } from './job-ledger.ts';
import { REQUEST_KEY, writeJson } from './work-files.ts';

/** Freezes a request as a job, which runs once it is advanced. Repeating it for one request does no harm. */
export async function createJob(host: Host, request: JobRequest): Promise<void> {
  const frozen = narrowRequest(request);
  await writeJson(host.output(request.id), REQUEST_KEY, frozen);
  await new JobLedger(host.ledger, request.id).putState(
    {
      formatVersion: LEDGER_FORMAT_VERSION,
      id: request.id,
      space: frozen.import.space,
      options: jobOptionsOf(frozen.import),
      limits: host.limits,
      startedAt: host.now(),
      phase: 'prepare',
    },
    0,
  );
}
