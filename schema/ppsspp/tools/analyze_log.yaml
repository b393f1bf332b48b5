description: Lines of the emulator's log that mention an error, warning or crash, or contain filter.
toolset: project
effect: read
errors: []
examples:
  - {filter: sceIoOpen}
input:
  type: object
  properties:
    log_path: {type: string, maxLength: 4096}
    filter: {type: string, maxLength: 1000}
    filter_mode: {type: string, enum: [any, all], default: any, description: 'all: trouble and filter both'}
    limit: {type: integer, format: uint32, maximum: 500, default: 0, description: 0 means 50}
    session_id: {type: string}
output:
  type: object
  required: [log_path, matches, count, filter, truncated]
  properties:
    log_path: {type: string}
    matches: {type: array, items: {$ref: '#/$defs/LogLine'}}
    count: {type: integer, format: uint32}
    filter: {type: string}
    truncated: {type: boolean}
