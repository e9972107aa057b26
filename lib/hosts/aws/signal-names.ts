export const METRIC_NAMESPACE = 'graphdrop';

export function metricDimensions(deployment: string): { service: string; deployment: string } {
  return { service: METRIC_NAMESPACE, deployment };
}

export const METRIC_UNITS = {
  JobsEnded: 'Count',
  JobsFailed: 'Count',
  JobsRunning: 'Count',
  JobSeconds: 'Seconds',
  SecondsWithoutProgress: 'Seconds',
  RowsRead: 'Count',
  RowsWritten: 'Count',
  RowsRejected: 'Count',
  UploadsWaiting: 'Count',
  FilesNotLoaded: 'Count',
  FiringsSkipped: 'Count',
} as const;

export type MetricName = keyof typeof METRIC_UNITS;

export const ENDING_EVENT = { source: 'graphdrop', detailType: 'Job Ended' } as const;
