# An invented ferry network. Run schema.ngql first. Three rows are bad on purpose: two ports and one crossing.
#
# On one machine:  graphdrop run --config examples/import.yaml
# On AWS:          upload the CSV files under examples/ in the drop bucket

client:
  # --address overrides this, and so does the stack's address setting.
  address: 127.0.0.1:9669
  # The password comes from NEBULA_PASSWORD or, on AWS, from Secrets Manager.
  user: root

manager:
  spaceName: ferries

settings:
  # With more rejected rows than this, the job stops before it writes any.
  maxErrors: 10

trigger:
  # Files that reach the bucket within this time of each other make one job.
  quiet: 10s

# Types come from the graph's schema. All vertices are written before any edge.
sources:
  # With no props, every column that is named after a property is loaded.
  - path: ports.csv
    tags:
      - name: port
        id: { column: code }

  # One row can make a vertex and an edge.
  - path: ships.csv
    tags:
      - name: ship
        id: { column: id }
        props:
          - name: name
          - name: passengers
          - { name: length_m, column: length }
    edges:
      - name: based_at
        src: { id: { column: id } }
        dst: { id: { column: home port } }
        props: []

  # A wildcard takes several files. The rank keeps two sailings between the same ports apart.
  - path: crossings/*.csv
    edges:
      - name: crossing
        src: { id: { column: from } }
        dst: { id: { column: to } }
        rank: { column: sailing }
