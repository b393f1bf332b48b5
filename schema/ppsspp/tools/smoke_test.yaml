description: Checks that a session is alive.
toolset: project
effect: read
errors: []
examples:
  - {}
input:
  type: object
  properties:
    checks: {type: array, items: {$ref: '#/$defs/CheckName'}, maxItems: 16}
    session_id: {type: string}
output:
  type: object
  required: [checks, overall_status]
  properties:
    checks: {type: array, items: {$ref: '#/$defs/Check'}}
    overall_status: {type: string, enum: [pass, fail]}
