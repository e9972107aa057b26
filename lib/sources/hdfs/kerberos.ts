export const KERBEROS_ADVICE =
  'graphdrop cannot log in to Kerberos; after kinit, get a delegation token with ' +
  '`curl --negotiate -u : "http://NAMENODE:9870/webhdfs/v1/?op=GETDELEGATIONTOKEN"`, and give its urlString as token under hdfs';
