import { Duration, Stack, TimeZone } from 'aws-cdk-lib';
import { Rule, Schedule as RuleSchedule, RuleTargetInput } from 'aws-cdk-lib/aws-events';
import { SqsQueue } from 'aws-cdk-lib/aws-events-targets';
import { SqsEventSource } from 'aws-cdk-lib/aws-lambda-event-sources';
import { EventType, type IBucket } from 'aws-cdk-lib/aws-s3';
import { SqsDestination } from 'aws-cdk-lib/aws-s3-notifications';
import { ContextAttribute, Schedule, ScheduleExpression, ScheduleTargetInput } from 'aws-cdk-lib/aws-scheduler';
import { SqsSendMessage } from 'aws-cdk-lib/aws-scheduler-targets';
import type { Construct } from 'constructs';
import { type DeployedImport, LAMBDA_LIMITS } from '../lib/hosts/aws/deployment.ts';
import type { AwsMessage } from '../lib/hosts/aws/sqs-queue.ts';
import { acknowledge } from './acknowledge.ts';
import type { Functions } from './functions.ts';
import type { Queues } from './queues.ts';

/** `folders` end in a slash. The empty one is the whole bucket. */
export function hearUploads(bucket: IBucket, folders: readonly string[], { uploads }: Queues): void {
  for (const prefix of folders) {
    bucket.addEventNotification(EventType.OBJECT_CREATED, new SqsDestination(uploads), ...(prefix ? [{ prefix }] : []));
  }
  for (const helper of Stack.of(bucket).node.children.filter(({ node }) =>
    node.id.startsWith('BucketNotificationsHandler'),
  )) {
    acknowledge(helper, 'IAM4', "The CDK's own function, which sets up notifications, writes its logs by this policy.");
  }
}

export function addSchedules(scope: Construct, imports: readonly DeployedImport[], queues: Queues): void {
  const message = RuleTargetInput.fromObject({ type: 'tick' } satisfies AwsMessage);
  new Rule(scope, 'Tick', {
    schedule: RuleSchedule.rate(Duration.minutes(1)),
    targets: [new SqsQueue(queues.aggregator, { message })],
  });
  for (const { name, config } of imports) {
    if (!config.trigger.schedule) continue;
    const { expression, timeZone } = config.trigger.schedule;
    const start: AwsMessage = { type: 'start', import: name, scheduledAt: ContextAttribute.scheduledTime };
    new Schedule(scope, `Schedule-${name}`, {
      description: `Starts graphdrop's import ${name}`,
      schedule: ScheduleExpression.expression(expression, timeZone ? TimeZone.of(timeZone) : undefined),
      target: new SqsSendMessage(queues.aggregator, {
        input: ScheduleTargetInput.fromObject(start),
        deadLetterQueue: queues.deadLetters,
      }),
    });
  }
}

export function consumeQueues({ splitter, loader, aggregator }: Functions, queues: Queues): void {
  const source = (name: keyof Queues, batchSize: number, maxConcurrency: number): SqsEventSource =>
    new SqsEventSource(queues[name], { batchSize, maxConcurrency, reportBatchItemFailures: true });
  splitter.addEventSource(source('uploads', 10, 16));
  // A task may need a whole invocation.
  splitter.addEventSource(source('splitter', 1, LAMBDA_LIMITS.taskWindow));
  loader.addEventSource(source('loader', 1, LAMBDA_LIMITS.taskWindow));
  aggregator.addEventSource(source('aggregator', 10, 8));
}
