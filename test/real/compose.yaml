# One NebulaGraph 3.8 node on loopback, with a short heartbeat. The tests add its storage host.
services:
  metad:
    image: vesoft/nebula-metad:v3.8.0
    command: [--meta_server_addrs=metad:9559, --local_ip=metad, --port=9559, --heartbeat_interval_secs=1]
  storaged:
    image: vesoft/nebula-storaged:v3.8.0
    command: [--meta_server_addrs=metad:9559, --local_ip=storaged, --port=9779, --heartbeat_interval_secs=1]
    depends_on: [metad]
    restart: on-failure
  graphd:
    image: vesoft/nebula-graphd:v3.8.0
    command: [--meta_server_addrs=metad:9559, --local_ip=graphd, --port=9669, --heartbeat_interval_secs=1]
    depends_on: [metad]
    restart: on-failure
    ports: ["127.0.0.1:9669:9669"]
