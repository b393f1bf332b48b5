description: Releases every key and button that is held.
prefixed: false
toolset: input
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
  required: [released]
  properties:
    released: {type: boolean}
