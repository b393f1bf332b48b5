description: Says that the server is alive.
prefixed: false
toolset: project
effect: read
errors: []
examples:
  - {}
input:
  type: object
  properties: {}
output:
  type: object
  required: [result]
  properties:
    result: {type: string}
