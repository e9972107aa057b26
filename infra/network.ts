import {
  GatewayVpcEndpoint,
  GatewayVpcEndpointAwsService,
  InterfaceVpcEndpoint,
  InterfaceVpcEndpointAwsService,
  type ISecurityGroup,
  type IVpc,
  type SubnetSelection,
} from 'aws-cdk-lib/aws-ec2';
import type { Construct } from 'constructs';

/** Where the loader runs, to reach a private graph. The other functions never talk to the graph, and stay outside. */
export interface NetworkProps {
  readonly vpc: IVpc;

  /** @default - the VPC's private subnets */
  readonly subnets?: SubnetSelection;

  /** @default - a new group, which `loader.connections` gives */
  readonly securityGroups?: readonly ISecurityGroup[];

  /**
   * Whether to add endpoints for S3, DynamoDB, SQS and Secrets Manager. Turn it off if the subnets already reach
   * those, by endpoints or NAT.
   *
   * @default true
   */
  readonly addEndpoints?: boolean;
}

export function addEndpoints(scope: Construct, { vpc, subnets = {} }: NetworkProps): void {
  const gateways = { S3: GatewayVpcEndpointAwsService.S3, DynamoDb: GatewayVpcEndpointAwsService.DYNAMODB };
  for (const [name, service] of Object.entries(gateways)) {
    new GatewayVpcEndpoint(scope, `${name}Endpoint`, { vpc, service, subnets: [subnets] });
  }
  const interfaces = {
    Sqs: InterfaceVpcEndpointAwsService.SQS,
    Secrets: InterfaceVpcEndpointAwsService.SECRETS_MANAGER,
  };
  for (const [name, service] of Object.entries(interfaces)) {
    // Open to the whole VPC: private DNS sends everything in it to the endpoint, not only the loader.
    new InterfaceVpcEndpoint(scope, `${name}Endpoint`, { vpc, service, subnets: { ...subnets, onePerAz: true } });
  }
}
