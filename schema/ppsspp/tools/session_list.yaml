description: Lists the sessions, and as elsewhere the ids of other servers' sessions.
toolset: core
effect: read
errors: []
examples:
  - {}
input:
  type: object
  properties: {}
output:
  type: object
  required: [sessions, count, elsewhere]
  properties:
    sessions: {type: array, items: {$ref: '#/$defs/SessionInfo'}}
    count: {type: integer, format: uint32}
    elsewhere: {type: array, items: {type: string}, description: Ids that other servers have registered. attach takes
        one as session_id.}
