import { Metrics } from '@aws-lambda-powertools/metrics';
import { type EventBridgeClient, PutEventsCommand } from '@aws-sdk/client-eventbridge';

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

/** What a stack tells the world, besides its logs. */
export interface Signals {
  measure(values: Partial<Record<MetricName, number>>): void;
  emitEnding(detail: object): Promise<void>;
}

/** Metrics go out as log lines, which need no call and no grant. */
export function stackSignals(events: EventBridgeClient, deployment: string): Signals {
  const { service: serviceName, ...defaultDimensions } = metricDimensions(deployment);
  const metrics = new Metrics({ namespace: METRIC_NAMESPACE, serviceName, defaultDimensions });
  return {
    measure(values) {
      for (const [name, value] of Object.entries(values)) {
        if (value !== undefined) metrics.addMetric(name, METRIC_UNITS[name as MetricName], value);
      }
      metrics.publishStoredMetrics();
    },
    async emitEnding(detail) {
      const { source: Source, detailType: DetailType } = ENDING_EVENT;
      const Entries = [{ Source, DetailType, Detail: JSON.stringify({ ...detail, deployment }) }];
      const answer = await events.send(new PutEventsCommand({ Entries }));
      // EventBridge answers 200 even when an entry fails.
      if (answer.FailedEntryCount) throw new Error(`EventBridge refused an event: ${answer.Entries?.[0].ErrorCode}`);
    },
  };
}
