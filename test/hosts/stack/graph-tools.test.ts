import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startAws } from '../../support/aws.ts';
import { scratchFolder } from '../../support/jobs.ts';

test("a stack loads neo4j-admin's files, ranks their parallel edges and adds a property", async () => {
  const config = {
    client: { heartbeat: '50ms' },
    manager: { spaceName: 'port' },
    settings: { addProperties: true },
    trigger: { waitForSuccess: true },
  };
  const { stack, sandbox, stop } = await startAws({ port: join(scratchFolder({ 'port.yaml': config }), 'port.yaml') });
  onTestFinished(stop);
  sandbox.run('CREATE SPACE port(vid_type = FIXED_STRING(16)); USE port; CREATE TAG Ship(); CREATE EDGE TOWS()');
  stack.upload({
    'port/ships_header.csv': ':ID(Ship),tons:int,:LABEL\n',
    'port/ships.csv': '1,12,Ship\n2,900,Ship\n',
    'port/tows.csv': ':START_ID(Ship),:END_ID(Ship),:TYPE\n1,2,TOWS\n1,2,TOWS\n2,1,TOWS\n',
  });
  stack.upload({ 'port/_SUCCESS': '' });

  const { report } = await stack.nextJob('port');
  expect([report.status, report.createdSchema]).toEqual([
    'succeeded',
    ['USE `port`', 'ALTER TAG `Ship` ADD (`tons` int64)'],
  ]);
  const { vertices, edges } = sandbox.dump().port;
  expect(vertices.map(({ id, props }) => `${id} ${props.tons}`).sort()).toEqual(['Ship:1 12', 'Ship:2 900']);
  expect(edges.map(({ src, rank }) => `${src}@${rank}`).sort()).toEqual(['Ship:1@0', 'Ship:1@1', 'Ship:2@0']);
});
