description: Empties the file log.
prefixed: false
toolset: analysis
effect: control
errors: []
examples:
  - {}
input:
  type: object
  properties:
    session_id: {type: string}
output:
  type: object
  required: [cleared]
  properties:
    cleared: {type: boolean}
